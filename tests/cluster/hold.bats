# A multi-node script waits on its first node until every prolog is over.
# shellcheck disable=SC2016,SC2034
load suite
load controller

# start_with_slow_prolog CASE...: in a job's first run, the prolog of every node but n1 waits for the file "go".
start_with_slow_prolog() {
	PROLOG=/etc/slurm/prolog start_cluster "$@"
	before_prolog "[ \$SLURMD_NODENAME = n1 ] || [ \${SLURM_JOB_RESTART_COUNT:-0} != 0 ] || $(until_file go)"
}

await_hold() {
	await prints 1 processes -f "^$PROGRAMS/worker hold"
}

has_held_for() {
	(($(admin ps -o etimes= -C worker) + 0 > $1))
}

@test "one move takes a job off all its faulty nodes, before the script's first line" {
	start_with_slow_prolog narrow-link pcie-trained-down one-rail narrow-link pcie-trained-down one-rail*4
	configure MaxDrained=2
	id=$(submit -N5 --ib-check=strict 'echo started')
	await_hold
	touch "$LAB/home/go"
	await_state COMPLETED "$id"
	prints 1 job RestartCnt "$id"
	prints 1 grep -cx started "$LAB/home/$id.out"
	prints 'n[3,6-9]' job NodeList "$id"
	prints 'n1 n4' drained
	prints 'n[2,5]' exclusions_of "$id"
	[[ $(job Comment "$id") == "[ib-check: moved off n"[14]": $NARROW]" ]]
}

@test "a job is moved off a later node under Contain, and under DeferBatch too" {
	for FLAGS in Contain Alloc,DeferBatch; do
		stop_cluster
		CGROUPS=$([[ $FLAGS != Contain ]] || echo 1) start_cluster one-rail narrow-link one-rail
		id=$(submit -N2 'echo started')
		await_state COMPLETED "$id"
		prints 1 grep -cx started "$LAB/home/$id.out"
		printed "$id" "ib-check: n1: this job was moved off n2: $NARROW"
		logged "node n1, job $id: requeued the job, because of n2: ib:narrow"
	done
}

@test "a held script comes through a reconfigure and a restart, and starts once, after the last prolog" {
	start_with_slow_prolog one-rail*2
	for event in 'admin scontrol reconfigure' restart_controller; do
		rm -f "$LAB/home/go"
		id=$(submit -N2 'test -e go && echo started')
		await_hold
		$event
		touch "$LAB/home/go"
		await_state COMPLETED "$id"
		prints started output_of "$id"
		prints 0 job RestartCnt "$id"
	done
}

@test "a job that is cancelled in the hold ends at once, and its script never starts" {
	start_with_slow_prolog one-rail narrow-link
	id=$(submit -N2 'echo started')
	await_hold
	user scancel "$id"
	await prints 0 processes -f "^$PROGRAMS/worker hold"
	touch "$LAB/home/go"
	await_state CANCELLED "$id"
	prints 0 job RestartCnt "$id"
	run ! printed "$id" started
}

@test "a hold outlasts the time limit of a step's worker" {
	start_with_slow_prolog one-rail narrow-link one-rail
	id=$(submit -N2 'echo started')
	await has_held_for 13
	touch "$LAB/home/go"
	await_state COMPLETED "$id"
	prints 1 grep -cx started "$LAB/home/$id.out"
	prints 'n[1,3]' job NodeList "$id"
}

@test "a worker that crashes in the hold lets the script start" {
	start_with_slow_prolog one-rail*2
	id=$(submit -N2 'echo started')
	await_hold
	admin kill -SEGV "$(admin pgrep -f "^$PROGRAMS/worker hold")"
	await printed "$id" started
	touch "$LAB/home/go"
	await_state COMPLETED "$id"
	prints "" drained
}

@test "where the first node has no plugin, a script that has started is not requeued" {
	start_with_slow_prolog one-rail narrow-link one-rail
	on n1 mount --bind /dev/null /etc/slurm/plugstack.conf
	id=$(submit -N2 'echo started; touch go; srun -N1 -n1 -w n2 true')
	await_state COMPLETED "$id"
	prints 0 job RestartCnt "$id"
	prints n2 drained
}

@test "without the plugin, the prolog itself moves a job off its first node, or under DeferBatch off any" {
	SPANK='' start_cluster narrow-link one-rail*2
	id=$(submit -N2 true)
	await_state COMPLETED "$id"
	prints 'n[2-3]' job NodeList "$id"
	stop_cluster
	SPANK='' FLAGS=Alloc,DeferBatch start_cluster one-rail narrow-link one-rail
	id=$(submit -N2 true)
	await_state COMPLETED "$id"
	prints 'n[1,3]' job NodeList "$id"
}

@test "a one-node job asks the controller nothing, and a sound job of 16 nodes only a few times" {
	start_cluster one-rail*16
	user srun -N16 true
	calls_for() {
		local before
		before=$(controller_calls)
		rm -f "$LAB/home/ran"
		submit "$1" 'touch ran' >/dev/null
		await test -e "$LAB/home/ran"
		echo $(($(controller_calls) - before))
	}
	prints 0 calls_for -N1
	calls=$(calls_for -N16)
	((calls >= 1 && calls <= 12))
}

@test "a user's comment can neither take a node's report away nor stand in for one" {
	PROLOG=/etc/slurm/prolog start_cluster one-rail narrow-link one-rail*2
	before_prolog "[ \$SLURMD_NODENAME != n3 ] || $(until_file go)"
	id=$(submit -N3 'echo started')
	await logged "node n2, job $id: told the job's first node"
	user scontrol update "jobid=$id" comment=mine
	touch "$LAB/home/go"
	await_state COMPLETED "$id"
	prints 'n[1,3-4]' job NodeList "$id"
	prints 1 grep -cx started "$LAB/home/$id.out"

	id=$(submit -N2 --comment='[ib-check: drained n3: made up]' true)
	await_state COMPLETED "$id"
	prints 0 job RestartCnt "$id"
	run ! logged 'made up'
}

@test "a job that is suspended in the hold starts its script when it is resumed" {
	start_with_slow_prolog one-rail*2
	id=$(submit -N2 'test -e resumed && echo started')
	await_hold
	admin scontrol suspend "$id"
	touch "$LAB/home/go"
	await has_held_for 6
	touch "$LAB/home/resumed"
	admin scontrol resume "$id"
	await_state COMPLETED "$id"
	prints started output_of "$id"
}

@test "a job is told the fault that its node was drained for, though the link has mended meanwhile" {
	start_with_slow_prolog one-rail narrow-link
	id=$(submit -N2 --no-requeue true)
	await_hold
	admin sh -c 'kill -STOP "$(cat /run/ctld.pid)"'
	touch "$LAB/home/go"
	await grep -qs ib:narrow "$LAB/n2/run/record"
	await eval '! flock -n "$LAB/n2/run/history.lock" true'
	write_tree one-rail "$LAB/n2"
	health n2 3>&- &
	await eval '! grep -q ib:narrow "$LAB/n2/run/record"'
	admin sh -c 'kill -CONT "$(cat /run/ctld.pid)"'
	wait $!
	await_state FAILED "$id"
	grep -q 'cannot run on this node: ib:narrow' "$LAB/home/$id.out"
}
