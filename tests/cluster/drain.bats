# A job lands on a faulty node.
load suite

@test "a batch job starts no rank on a 1X SDR node, completes elsewhere, and says why" {
	start_cluster narrow-link one-rail*2
	id=$(submit -N2 'srun hostname')
	await_state COMPLETED "$id"
	prints n1 drained
	prints "$NARROW [ib-check]" reason_of n1
	prints $'n2\nn3' sort <(grep '^n' "$LAB/home/$id.out")
	prints "[ib-check: moved off n1: $NARROW]" job Comment "$id"
	printed "$id" "ib-check: n2: this job was moved off n1: $NARROW"
	prints 1 grep -c "node n1, job $id: drained the node: $NARROW" "$LAB/syslog"
	prints 1 grep -c "node n1, job $id: requeued the job: $NARROW" "$LAB/syslog"
}

@test "a fault on the job's last node keeps its script from starting" {
	start_cluster one-rail narrow-link one-rail
	id=$(submit -N2 'echo started; srun hostname')
	await_state COMPLETED "$id"
	prints 1 grep -c started "$LAB/home/$id.out"
	prints 'n[1,3]' job NodeList "$id"
}

@test "without PrologFlags, a job is still moved off its first node, and told why" {
	FLAGS='' start_cluster narrow-link one-rail
	id=$(submit hostname)
	await_state COMPLETED "$id"
	prints n2 grep '^n' "$LAB/home/$id.out"
	printed "$id" "ib-check: n2: this job was moved off n1: $NARROW"
}

@test "an admin's drain is never overwritten, even one that starts with ib:" {
	PROLOG=/etc/slurm/prolog start_cluster narrow-link one-rail
	before_prolog "[ \$SLURMD_NODENAME = n2 ] || scontrol update node=n1 state=drain reason='ib:narrow cable on order'"
	id=$(submit hostname)
	await_state COMPLETED "$id"
	prints n2 job NodeList "$id"
	configure ResumeAfter=0
	health n1; health n1
	mend_link n1 ibp66s0:1
	health n1; health n1
	prints n1 drained
	prints 'ib:narrow cable on order' reason_of n1
}

@test "a job is moved off a drained node though the first look, the drain, its recount or the note gets no answer" {
	PROLOG=/etc/slurm/prolog start_cluster one-rail*5
	configure MaxDrained=4
	gcc -shared -fPIC -o "$LAB/lost_answers.so" "$BATS_TEST_DIRNAME/lost_answers.c"
	before_prolog "export LD_PRELOAD='$PRELOAD $LAB/lost_answers.so' LOST_ANSWER=\${SLURMD_NODENAME#n}"
	for node in n{1..4}; do set_port "$LAB/$node" mlx5_0:1 "rate=100 Gb/sec (1X NDR)"; done
	ids=$(for node in n{1..4}; do submit -w "$node" true; done)
	for id in $ids; do await prints 1 job RestartCnt "$id"; done
	prints "n1 n2 n3 n4" drained
	logged "node n1, .*will tell the cluster later: cannot drain the node"
	logged "node n2, .*will tell the cluster later: cannot load the nodes"
	logged "node n3, .*will tell the cluster later: cannot set the node's comment"
}

@test "a port that is coming up is waited for" {
	start_cluster one-rail
	set_port "$LAB/n1" mlx5_0:1 "state=2: INIT"
	(await grep -qs ib:init "$LAB/n1/run/record" && mend_link n1) &
	run -0 user srun hostname
	wait $!
	[[ $output == n1 ]]
	prints "" drained
}

@test "just after a boot, a port is given BootWait, past the launcher's own deadline" {
	UPTIME=30 CONF=BatchStartTimeout=200 start_cluster one-rail
	configure BootWait=3m
	set_port "$LAB/n1" mlx5_0:1 "state=2: INIT"
	id=$(submit hostname)
	has_waited() { (($(admin ps -o etimes= -C prolog) + 0 > 20)); }
	await has_waited
	mend_link n1
	await_state COMPLETED "$id"
	prints 0 job RestartCnt "$id"
	prints "" drained
}

@test "without Alloc, the wait after a boot ends before srun gives up, and so drains nothing" {
	FLAGS='' UPTIME=30 start_cluster one-rail
	configure BootWait=3m
	set_port "$LAB/n1" mlx5_0:1 "state=2: INIT"
	run -0 user srun hostname
	has n1
	[[ $output == *"warning: ib:init mlx5_0:1"* ]]
	prints "" drained
}

@test "without Alloc, a long MessageTimeout gives a longer wait, and the drain still follows it" {
	FLAGS='' UPTIME=30 CONF=MessageTimeout=20 start_cluster one-rail
	configure BootWait=20s
	set_port "$LAB/n1" mlx5_0:1 "state=2: INIT"
	run -0 user srun hostname
	prints n1 drained
}

@test "Action=observe logs what it would do, and does nothing" {
	start_cluster narrow-link one-rail
	configure Action=observe
	id=$(submit -N2 'srun hostname')
	await_state COMPLETED "$id"
	health n1; health n1
	prints 0 job RestartCnt "$id"
	prints "" drained
	logged "job $id: would drain the node, but only observes: $NARROW"
	logged "job $id: would move the job, but only observes: $NARROW"

	health n1
	id=$(submit --ib-check=strict hostname)
	await_state COMPLETED "$id"
	prints n2 job NodeList "$id"
	prints "" drained
}

@test "an admin's resume clears what rests on history alone, and nothing else" {
	start_cluster eight-rails narrow-link
	configure MaxDrained=2
	user srun -w n1 true
	write_tree card-left-the-bus "$LAB/n1"
	run ! user srun -N2 true
	await prints "n1 n2" drained
	[[ $(reason_of n1) == "ib:absent mlx5_7 is gone"* ]]

	await prints 0 workers
	admin scontrol update node='n[1-2]' state=resume
	run -0 user srun --quiet -w n1 hostname
	[[ $output == n1 ]]
	user srun -w n2 true
	prints n2 drained
}
