# A user's files may block or be huge. The job then runs unsteered, and the node takes no harm.
# shellcheck disable=SC2016,SC2034
load suite

SHOW='echo "list: $OMPI_MCA_btl_openib_if_exclude"'

# block FILE: on n1, its reads block as on a dead file server, even after SIGKILL.
block() {
	put "$1" ""
	on n1 setsid -f "$LAB_TOOLS/stuck_file.py" "$1" "$LAB/n1/jammer" >/dev/null 2>&1 3>&- 4>&-
	await test -s "$LAB/n1/jammer"
}

# Under cgroups, Slurm waits for every process that a step's daemon has started.
@test "a params file that blocks neither keeps the job nor drains the node" {
	CGROUPS=1 start_cluster phantom-port
	block "$LAB/home/.openmpi/mca-params.conf"
	prints "list: " user srun --ib-check=off sh -c "$SHOW"
	id=$(submit "$SHOW")
	await_state COMPLETED "$id"
	printed "$id" "ib-check: n1: this step is not steered, as \"$LAB/home/.openmpi/mca-params.conf\" did not answer within 5s"
	printed "$id" "list: "
	await prints idle admin sinfo -h -o %T
	admin kill "$(cat "$LAB/n1/jammer")"
}

@test "a sourced file that blocks is read by a process that has none of root's ids" {
	start_cluster phantom-port
	block "$LAB/home/stuck"
	id=$(submit "$SHOW; exit; . ./stuck")
	await_state COMPLETED "$id"
	printed "$id" 'ib-check: n1: this step is not steered, as "./stuck" did not answer within 5s'
	prints "4242 4242 4242 65534 65534 65534" xargs < <(admin ps -u 4242 -o ruid=,euid=,suid=,rgid=,egid=,sgid=)
	admin kill "$(cat "$LAB/n1/jammer")"
}

# bats test_tags=alone
@test "a script that blocks or is too long leaves its step unsteered" {
	start_cluster phantom-port
	block "$LAB/home/stuck"
	run -0 user srun sh -c "$SHOW" sh stuck
	has 'list: '
	[[ $output == *'not steered, as "stuck" did not answer within 5s'* ]]
	admin kill "$(cat "$LAB/n1/jammer")"

	# As an installer that unpacks itself.
	{ printf '%s\n' '#!/bin/sh' "$SHOW"'; echo "$NCCL_IB_HCA"; exit' && seq 700000 | base64 -w 200; } >"$LAB/home/long"
	chmod +x "$LAB/home/long"
	run -0 user srun ./long
	[[ $output == *'long" is past the limit of 4 MiB'* && $output != *mlx4_0* ]]
	has 'list: '
	truncate -s 4M "$LAB/home/long"
	prints $'list: \n^=mlx4_0:2' user srun ./long
}

# bats test_tags=alone
@test "a script that has more files or commands than can be searched keeps the lists that nothing conflicts with" {
	start_cluster phantom-port
	{ printf '%s\n' '#!/bin/sh' "$SHOW"'; echo "$NCCL_IB_HCA"; exit' && seq -f 'a%g=1 sh run.sh' 10000; } >"$LAB/home/many"
	chmod +x "$LAB/home/many"
	prints $'list: \n^=mlx4_0:2' user srun ./many
	{ head -n 2 "$LAB/home/many" && seq -f 'echo %0200g' 3000; } >"$LAB/home/long"
	prints $'list: \n^=mlx4_0:2' user srun sh long
}

# bats test_tags=alone
@test "a step's script is searched once however it is named, and as the user's own whoever owns it" {
	start_cluster phantom-port
	put /usr/bin/long '#!/bin/sh' "$SHOW; exit" "$(seq -f 'echo %0200g' 1500)"
	put /usr/bin/evaluates '#!/bin/sh' "$SHOW; exit" 'eval "$(tool)"'
	admin chmod +x /usr/bin/long /usr/bin/evaluates
	for launcher in "" /usr/bin/ "sh /usr/bin/"; do
		prints "list: mlx4_0:2" eval "user srun ${launcher}long"
		prints "list: " eval "user srun ${launcher}evaluates"
	done
}
