# A multi-node script waits on its first node until every prolog is over.
# shellcheck disable=SC2016,SC2034
load suite
load controller

# start_with_slow_prolog CASE...: in a job's first run, the prolog of every node but n1 waits for the file "go".
start_with_slow_prolog() {
	PROLOG=/etc/slurm/prolog start_cluster "$@"
	before_prolog "[ \$SLURMD_NODENAME = n1 ] || [ \${SLURM_JOB_RESTART_COUNT:-0} != 0 ] || $(until_file go)"
}

await_wait() {
	await prints 1 processes -f "^$PROGRAMS/worker wait"
}

has_waited_for() {
	(($(admin ps -o etimes= -C worker) + 0 > $1))
}

@test "a job with several faulty nodes is moved off them all, and its script starts once" {
	start_with_slow_prolog one-rail narrow-link pcie-trained-down narrow-link pcie-trained-down one-rail*4
	health n3 n5
	id=$(submit -N5 --ib-check=strict 'echo started')
	await_wait
	touch "$LAB/home/go"
	await_state COMPLETED "$id"
	prints 1 job RestartCnt "$id"
	prints 1 grep -cx started "$LAB/home/$id.out"
	prints 'n[1,6-9]' job NodeList "$id"
	prints 'n2 n4' drained
	[[ $(job Comment "$id") == "[ib-check: moved off n"[2-5]": ib:"* ]]
}

@test "a job is moved off a later node under Contain, and under DeferBatch too" {
	for FLAGS in Contain Alloc,DeferBatch; do
		stop_cluster
		CGROUPS=$([[ $FLAGS != Contain ]] || echo 1) start_cluster one-rail narrow-link one-rail
		id=$(submit -N2 'echo started')
		await_state COMPLETED "$id"
		prints 1 grep -cx started "$LAB/home/$id.out"
		printed "$id" "ib-check: n1: this job was moved off n2: $NARROW"
		logged "node n2, job $id: requeued the job: ib:narrow"
	done
}

@test "a waiting script comes through a reconfigure and a restart, and starts once, after the last prolog" {
	start_with_slow_prolog one-rail*2
	for event in 'admin scontrol reconfigure' restart_controller; do
		rm -f "$LAB/home/go"
		id=$(submit -N2 'test -e go && echo started')
		await_wait
		$event
		touch "$LAB/home/go"
		await_state COMPLETED "$id"
		prints started output_of "$id"
		prints 0 job RestartCnt "$id"
	done
}

@test "a job that is cancelled in the wait ends at once, and its script never starts" {
	start_with_slow_prolog one-rail narrow-link
	id=$(submit -N2 'echo started')
	await_wait
	user scancel "$id"
	await prints 0 processes -f "^$PROGRAMS/worker wait"
	touch "$LAB/home/go"
	await_state CANCELLED "$id"
	prints 0 job RestartCnt "$id"
	run ! printed "$id" started
}

@test "a worker that crashes in the wait lets the script start" {
	start_with_slow_prolog one-rail*2
	id=$(submit -N2 'echo started')
	await_wait
	admin kill -SEGV "$(admin pgrep -f "^$PROGRAMS/worker wait")"
	await printed "$id" started
	touch "$LAB/home/go"
	await_state COMPLETED "$id"
	prints "" drained
}

@test "a prolog that outlasts the wait still requeues the job" {
	PLUGIN_ARGS=hold=1s start_with_slow_prolog one-rail narrow-link one-rail
	id=$(submit -N2 'touch go; srun true')
	await_state COMPLETED "$id"
	prints 'n[1,3]' job NodeList "$id"
	logged "node n1, job $id: stopped waiting for the other nodes' prologs after 1s"
}

@test "a prolog that never ends delays a script by a tenth of its time limit" {
	start_with_slow_prolog one-rail*2
	id=$(submit -N2 -t 1 'echo started')
	await printed "$id" started
	logged "stopped waiting for the other nodes' prologs after 6s"
}

@test "without the plugin, the prolog still moves a job off any of its nodes" {
	SPANK='' start_cluster narrow-link one-rail narrow-link one-rail
	id=$(submit -N2 'srun true')
	await_state COMPLETED "$id"
	prints 'n[2,4]' job NodeList "$id"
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

@test "a job is moved whatever its comments hold, and a user's text moves nothing" {
	start_cluster one-rail narrow-link one-rail
	configure AdminComment=no
	id=$(submit -N2 --comment='{"run": 7}' 'echo started')
	await_state COMPLETED "$id"
	prints 'n[1,3]' job NodeList "$id"
	prints 1 grep -cx started "$LAB/home/$id.out"

	id=$(submit -N2 --ib-check=requeue --comment='[ib-check: drained n3: made up] [ib-check: link failure on n3: too]' false)
	await_state FAILED "$id"
	prints 0 job RestartCnt "$id"
}

@test "a job start on a dead link costs the controller eight calls, besides those that wait for the job" {
	start_cluster one-rail*2
	health n1 n2
	lose_link n2
	before=$(controller_calls)
	id=$(submit -N2 true)
	await logged "job $id: requeued the job"
	await prints 0 workers
	calls=$(($(controller_calls) - before))
	looks=$(($(calls_of JOB_INFO_SINGLE) - 1))
	slurm_is_at_least 23.02 && delays=0 || delays=1 # the update that makes the job start later
	((calls - looks <= 8 + delays))
}

@test "Slurm suspends a waiting script like any other" {
	start_with_slow_prolog one-rail*2
	id=$(submit -N2 'test -e resumed && echo started')
	await_wait
	admin scontrol suspend "$id"
	await prints 1 processes -r T -x ib-check-wait
	touch "$LAB/home/go" "$LAB/home/resumed"
	admin scontrol resume "$id"
	await_state COMPLETED "$id"
	prints started output_of "$id"
}

@test "a signal for a script's trap does not kill it in the wait, and reaches it afterwards" {
	start_with_slow_prolog one-rail*2
	id=$(submit -N2 "trap 'echo caught; exit 0' USR1; touch trapped; $(until_file never)")
	await_wait
	user scancel -b -s USR1 "$id"
	touch "$LAB/home/go"
	await test -e "$LAB/home/trapped"
	user scancel -b -s USR1 "$id"
	await_state COMPLETED "$id"
	prints caught output_of "$id"
}

@test "a job that an admin has suspended is moved, and is not left held" {
	start_with_slow_prolog one-rail narrow-link one-rail
	id=$(submit -N2 'echo started')
	await_wait
	admin scontrol suspend "$id"
	touch "$LAB/home/go"
	await_state COMPLETED "$id"
	prints 'n[1,3]' job NodeList "$id"
	prints 1 grep -cx started "$LAB/home/$id.out"
}

@test "a job that its owner holds is moved, and they can still release it" {
	start_with_slow_prolog one-rail narrow-link one-rail
	id=$(submit -N2 'echo started')
	await_wait
	user scontrol hold "$id"
	touch "$LAB/home/go"
	await_state PENDING "$id"
	other=$(submit true)
	await_state COMPLETED "$other"
	prints JobHeldUser job Reason "$id"
	user scontrol release "$id"
	await_state COMPLETED "$id"
	prints 1 grep -cx started "$LAB/home/$id.out"
}

@test "under MessageTimeout=60 a job is moved though the controller stalls for longer than a prolog usually gets" {
	CONF=MessageTimeout=60 start_with_slow_prolog one-rail narrow-link one-rail
	id=$(submit -N2 'echo started')
	await_wait
	admin sh -c 'kill -STOP "$(cat /run/ctld.pid)"'
	touch "$LAB/home/go"
	has_stalled() { (($(admin ps -o etimes= -C worker | sort -n | head -n 1) + 0 > 19)); }
	await has_stalled
	admin sh -c 'kill -CONT "$(cat /run/ctld.pid)"'
	await_state COMPLETED "$id"
	prints 'n[1,3]' job NodeList "$id"
	prints 1 grep -cx started "$LAB/home/$id.out"
}
