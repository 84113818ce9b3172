# --ib-check=MODE
# shellcheck disable=SC2016,SC2034
load suite

@test "the option is listed in each client's help, and a misspelt mode is refused at submission" {
	start_cluster one-rail
	put "$LAB/home/script" '#!/bin/sh'
	for client in srun sbatch salloc; do
		run -0 user "$client" --help
		[[ $output == *"--ib-check=MODE[,requeue[,hang=TIME]][,verbose]"* ]]
		run ! user "$client" --ib-check=stirct ./script
		[[ $output == *'"stirct" is not a mode'* ]]
	done
	prints "" admin squeue -h -t all
}

@test "an ordinary job runs on a node that warns, and is told once" {
	start_cluster pcie-trained-down*2
	id=$(submit -N2 -n4 -e errors 'srun true; srun true; echo done')
	await_state COMPLETED "$id"
	prints "done" output_of "$id"
	prints 2 grep -c . "$LAB/home/errors"
	prints 1 grep -c "^ib-check: n1: warning: $WEAK_PCIE" "$LAB/home/errors"
	prints 1 grep -c "^ib-check: n2: warning: $WEAK_PCIE" "$LAB/home/errors"
}

@test "a strict batch job is moved off a node that warns, with the option or with #SBATCH" {
	start_cluster pcie-trained-down one-rail
	health n1
	put "$LAB/home/script" '#!/bin/sh' '#SBATCH --ib-check=strict' '#SBATCH -o %j.out' hostname
	for id in "$(submit --hold --ib-check=STRICT hostname)" "$(user sbatch --hold --parsable script)"; do
		await idle_nodes_are 2
		admin scontrol release "$id"
		await_state COMPLETED "$id"
		prints n2 grep '^n' "$LAB/home/$id.out"
		printed "$id" "ib-check: n2: this job was moved off n1: $WEAK_PCIE"
	done
	prints "" drained
}

@test "strict srun and salloc end non-zero with the reason, with and without Alloc" {
	for FLAGS in Alloc ''; do
		stop_cluster
		start_cluster pcie-trained-down
		run ! user srun --ib-check=strict touch ran
		[[ $output == *"ib-check: n1: "*"$WEAK_PCIE"* ]]
		run ! user salloc --ib-check=strict srun touch ran
		[[ $output == *"ib-check: n1: "*"$WEAK_PCIE"* ]]
		[[ ! -e $LAB/home/ran ]]
		prints "" drained
	done
}

@test "an inner strict srun is refused, and its job goes on" {
	FLAGS='' start_cluster one-rail pcie-trained-down
	script='srun --ib-check=strict -N1 -n1 -w n2 echo strict ran || echo refused; srun -N1 -n1 -w n2 echo plain ran'
	id=$(submit -N2 "$script")
	await_state COMPLETED "$id"
	prints $'refused\nplain ran' grep -E '^refused|ran$' "$LAB/home/$id.out"
	printed "$id" "ib-check: n2: --ib-check=strict refuses this node: $WEAK_PCIE"
	run -0 user salloc -N2 sh -c "$script"
	prints $'refused\nplain ran' grep -E '^refused|ran$' <<<"$output"
	prints "" drained
}

@test "strict refuses a node with no adapter" {
	start_cluster no-adapter
	run ! user srun --ib-check=strict true
	[[ $output == *"no usable RDMA port"* ]]
}

@test "one move takes a strict job off all nodes that are known to warn, and it waits for a sound one" {
	start_cluster pcie-trained-down*5 one-rail
	health n{1..6}
	busy=$(submit -w n6 --exclusive "$(until_file go)")
	await_state RUNNING "$busy"
	id=$(submit --ib-check=strict hostname)
	await prints 'n[1-5]' exclusions_of "$id"
	await prints Resources job Reason "$id"
	touch "$LAB/home/go"
	await_state COMPLETED "$id"
	prints 1 job RestartCnt "$id"
	printed "$id" n6
}

@test "a strict job that every node turns away ends non-zero with the reason" {
	start_with_health pcie-trained-down*3
	id=$(submit --ib-check=strict 'echo ran')
	await_state FAILED "$id"
	run ! printed "$id" ran
	grep -qF "refuses this node: $WEAK_PCIE" "$LAB/home/$id.out"
	prints "" drained
}

@test "a refused strict step ends non-zero on all of 16 nodes" {
	FLAGS='' start_cluster one-rail*10 pcie-trained-down one-rail*5
	for _ in 1 2 3; do
		run ! user srun -N16 --ib-check=strict sleep 1000
		((status != 124)) # not by the lab's own timeout
		[[ $output == *"n11: --ib-check=strict refuses this node: $WEAK_PCIE"* ]]
		await prints 0 processes -f '^/usr/bin/sleep 1000'
	done
	await prints 0 workers
	prints "" drained
}

@test "off sets nothing and prints nothing, but a faulty node is still drained" {
	start_cluster narrow-link phantom-port pcie-trained-down
	run -0 user srun --ib-check=off -w 'n[2-3]' sh -c 'echo "[$OMPI_MCA_btl_openib_if_exclude$IB_CHECK_SET]"'
	[[ $output == $'[]\n[]' ]]
	id=$(submit --ib-check=off hostname)
	await_state COMPLETED "$id"
	prints n1 drained
	prints n2 output_of "$id"
}

@test "verbose prints each node's verdict and settings" {
	start_cluster phantom-port one-rail
	run -0 --separate-stderr user srun -N2 -n4 --ib-check=verbose true
	# shellcheck disable=SC2154
	run -0 sort <<<"$stderr"
	[[ ${lines[0]} == "ib-check: n1: verdict ok, mode auto; set OMPI_MCA_btl_openib_if_exclude=mlx4_0:2 "* ]]
	[[ ${lines[1]} == "ib-check: n2: verdict ok, mode auto; nothing set" ]]
	((${#lines[@]} == 2))
}

@test "plugstack's default= changes the mode, and a job's own mode reaches its steps" {
	PLUGIN_ARGS=default=strict start_cluster pcie-trained-down
	run ! user srun true
	[[ $output == *"$WEAK_PCIE"* ]]
	id=$(submit --ib-check=off 'srun echo ran')
	await_state COMPLETED "$id"
	prints ran output_of "$id"
	id=$(submit --export=NONE --ib-check=auto "/usr/bin/srun /bin/echo ran")
	await_state COMPLETED "$id"
	printed "$id" ran
}

@test "nothing that a user submits or exports drains a node or breaks their job" {
	start_cluster one-rail phantom-port
	long=$(printf 'strict%.0s' {1..2000})
	for value in '' '$(touch /run/tmp/x);`id`' $'strict\n%n%s\xff' "$long"; do
		for name in SLURM_SPANK_IB_CHECK_MODE IB_CHECK_SET SLURMD_NODENAME SLURM_RLIMIT_MEMLOCK; do
			user env "$name=$value" srun -N2 --comment="[ib-check: ${value:0:900}]" true
		done
		run user env "_SLURM_SPANK_OPTION_ibcheck_ib_check=$value" srun true
		run user env "SLURM_SPANK__SLURM_SPANK_OPTION_ibcheck_ib_check=$value" sbatch --wait --wrap true
	done
	run -0 user env SLURM_SPANK_LD_PRELOAD=/nowhere SLURM_SPANK_SLURM_CONF=/nowhere SYSFS_PATH=/nowhere srun -N2 true
	run ! user sh -c 'ulimit -l 0; exec srun -N2 --ib-check=strict true'
	run ! user srun -w n1 sh -c 'exec 9</run/ib-check/probe.lock'
	prints "" drained
	prints "" admin sinfo -h -R
}

# The clients refuse such a value, but a user can run a client without our plugin.
@test "a forged mode that reaches the prolog is logged as text, and counts as the default" {
	PROLOG=/etc/slurm/prolog start_cluster pcie-trained-down
	before_prolog "export SPANK_IB_CHECK_MODE='strict"$'\n'"%n'"
	run -0 user srun hostname
	has n1
	grep -qF 'option: "strict\x0a%n" is not a mode' "$LAB/syslog"
	prints "" drained
}

@test "a job that is submitted from inside a strict one has a mode of its own" {
	start_cluster one-rail pcie-trained-down
	put "$LAB/home/inner" 'sbatch --wait -w n2 -o plain.out --wrap "srun echo ran"' \
		'salloc -w n2 srun -o salloc.out echo ran' \
		'! sbatch --wait -w n2 -o strict.out --ib-check=strict --wrap "echo ran"'
	id=$(submit -w n1 --ib-check=strict 'sh -e inner')
	await_state COMPLETED "$id"
	printed plain ran
	printed salloc ran
	grep -q 'strict refuses' "$LAB/home/strict.out"
	rm "$LAB"/home/*.out
	user salloc -w n1 --ib-check=strict sh -e inner
	printed plain ran

	# Slurm's own way to give an option through the environment is no inheritance.
	run ! user env SLURM_SPANK__SLURM_SPANK_OPTION_ibcheck_ib_check=strict sbatch --wait -w n2 --wrap true
}

@test "under default=strict, a job whose client has no plugin is moved like any other" {
	SPANK='include stack.d/*.conf' start_cluster pcie-trained-down one-rail
	health n1
	put /etc/slurm/stack.d/ib-check.conf "optional $PLUGIN Default=STRICT # for all"
	admin sh -c 'mkdir /run/bare && cp /etc/slurm/slurm.conf /run/bare'
	moved_without_plugin() {
		id=$(user env SLURM_CONF=/run/bare/slurm.conf sbatch --parsable -o %j.out --wrap 'srun hostname')
		await_state COMPLETED "$id"
		printed "$id" n2
		printed "$id" "ib-check: n2: this job was moved off n1: $WEAK_PCIE"
	}
	moved_without_plugin

	admin mv /etc/slurm/plugstack.conf /etc/slurm/spank.conf
	put /etc/slurm/more.conf 'plugstackconfig = /etc/slurm/spank.conf'
	admin sh -c 'echo Include more.conf >>/etc/slurm/slurm.conf'
	admin scontrol reconfigure
	moved_without_plugin
}

@test "under stepmgr, the killing of a refused step stops when the step is gone" {
	slurm_is_at_least 24.05 || skip "this Slurm has no stepmgr"
	FLAGS=Contain CONF=SlurmctldParameters=enable_stepmgr start_cluster one-rail pcie-trained-down
	id=$(submit -N2 "srun --ib-check=strict sleep 1000 || touch refused; $(until_file go)")
	await test -e "$LAB/home/refused"
	await prints 0 workers
	kills=$(admin sdiag | sed -n 's/.*REQUEST_CANCEL_JOB_STEP.*count:\([0-9]*\).*/\1/p')
	((kills < 15))
	prints RUNNING job State "$id"
}
