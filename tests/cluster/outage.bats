# Many nodes fail at once, or many jobs start at once.
# shellcheck disable=SC2016
load suite
load ../lab/accounting
load ../lab/write_notes

# bats test_tags=alone
@test "32 nodes of one job fail at once: MaxDrained holds, and all return by themselves" {
	start_cluster one-rail*32
	configure MaxDrained=3 ResumeAfter=0
	nodes=(n{1..32})
	for node in "${nodes[@]}"; do lose_link "$node"; done
	id=$(submit -N32 'srun true')
	await prints 1 job RestartCnt "$id"
	await_state PENDING "$id"
	await prints 0 workers
	count=$(drained | wc -w)
	((count >= 1 && count <= 3))

	for _ in 1 2; do health "${nodes[@]}"; done
	for node in "${nodes[@]}"; do health "$node"; done
	prints 3 wc -w < <(drained)
	none_held

	for node in "${nodes[@]}"; do mend_link "$node"; done
	health "${nodes[@]}"
	prints "" drained
	await_state COMPLETED "$id"
	prints 1 job RestartCnt "$id"
}

@test "by default all nodes that lose their fabric are drained, load no node table, and leave the cap to other faults" {
	start_cluster one-rail*5 eight-rails
	configure ResumeAfter=0 'NodeName=n6 Ports=8'
	health n{1..6}
	before=$(calls_of NODE_INFO)
	for node in n{1..3}; do lose_link "$node"; done
	lose_link n6 mlx5_6:1
	health n{1..6}; health n{1..6}
	prints "$before" calls_of NODE_INFO
	prints "n1 n2 n3 n6" drained
	[[ $(reason_of n6) == "ib:down mlx5_6:1 "*"; fabric lost; "* ]]

	set_port "$LAB/n4" mlx5_0:1 "rate=100 Gb/sec (1X NDR)"
	health n4; health n4
	prints "n1 n2 n3 n4 n6" drained
	for node in n{1..4}; do mend_link "$node"; done
	health n{1..4}
	prints n6 drained
}

@test "each MaxDrained holds among its own line's nodes, and 1X SDR is exempt" {
	start_cluster no-subnet-manager*6 narrow-link*2
	configure 'NodeName=n[1-3] MaxDrained=1' 'NodeName=n[4-8] MaxDrained=40%'
	for node in n{1..8}; do health "$node" && health "$node"; done
	prints "n1 n4 n5 n7 n8" drained
}

@test "health gives back the latest drains once an admin has lowered the cap" {
	start_cluster no-subnet-manager*4
	configure MaxDrained=4
	for node in n{1..4}; do health "$node" && health "$node"; done
	configure MaxDrained=2
	health n{1..4}
	prints "n1 n2" drained
}

# bats test_tags=alone
@test "50 jobs that start together on one node leave the history whole and no process behind" {
	CPUS=50 CREDENTIAL=120 start_cluster eight-rails
	configure Timeout=10s
	id=$(submit --array=1-50 --hold 'srun --ib-check=strict true')
	admin scontrol release "$id"
	await_state COMPLETED "$id"
	prints "" cat "$LAB/syslog" "$LAB"/home/*.out
	prints 0 workers
	prints history ls "$LAB/n1/state"
	write_tree card-left-the-bus "$LAB/n1"
	run -2 on n1 ib-check
	[[ $output == *"mlx5_7 is gone"* ]]
}

@test "jobs that start together on a faulty node drain it once" {
	CPUS=20 start_cluster narrow-link one-rail
	id=$(submit --array=1-20 true)
	await_state COMPLETED "$id"
	prints 1 grep -c 'drained the node' "$LAB/syslog"
	prints "$NARROW [ib-check]" reason_of n1
}

# bats test_tags=alone
@test "32 prologs that wait for a slow controller keep no lock, make one drain, log a loss once, and all move their jobs" {
	CPUS=32 CONF=MessageTimeout=60 PROLOG=/etc/slurm/prolog start_cluster one-rail*2
	configure MaxDrained=2
	health n1
	bounce n1 1
	set_port "$LAB/n1" mlx5_0:1 "rate=100 Gb/sec (1X NDR)"
	before_prolog "touch $LAB/home/waits.\$SLURM_JOB_ID; until [ -e $LAB/home/go ]; do sleep 0.2; done"
	id=$(submit --array=1-32 --hold 'echo ran on $SLURMD_NODENAME')
	admin scontrol update node=n2 state=drain reason=later
	admin scontrol release "$id"
	await prints 32 sh -c "ls $LAB/home | grep -c ^waits"

	admin sh -c 'kill -STOP "$(cat /run/ctld.pid)"'
	touch "$LAB/home/go"
	calls_waiting() { admin ss -Htn state established '( dport = :6817 )' | wc -l; }
	await eval '(($(calls_waiting) >= 32))'
	flock -w 5 "$LAB/n1/run/history.lock" true
	admin sh -c 'kill -CONT "$(cat /run/ctld.pid)"'

	await prints 32 grep -c 'requeued the job' "$LAB/syslog"
	await prints 0 workers
	prints 1 grep -c 'drained the node' "$LAB/syslog"
	prints 1 grep -c 'link event: mlx5_0:1 lost its link' "$LAB/syslog"
	run -1 logged 'took no further action'
	run ! grep -qs 'ran on n1' "$LAB"/home/*.out
}

@test "an array's tasks on a node that fails past the cap load the node table once or twice" {
	CPUS=10 CREDENTIAL=60 start_cluster no-subnet-manager
	configure MaxDrained=0
	before=$(calls_of NODE_INFO)
	submit --array=1-20 'touch "done.$SLURM_ARRAY_TASK_ID"'
	done_tasks() { find "$LAB/home" -name 'done.*' | wc -l; }
	await prints 20 done_tasks
	prints 20 grep -c 'did not drain the node, as MaxDrained is reached' "$LAB/syslog"
	(($(calls_of NODE_INFO) - before <= 3))
}

# The m nodes have no slurmd, and only the notes that the test gives them.
@test "in a large cluster a node waits its turn in an outage, but not for one other node" {
	start_cluster no-subnet-manager*2
	restart_controller SlurmdTimeout=0 'NodeName=m[1-1024] NodeAddr=127.0.0.1 Port=[20001-21024] State=IDLE'
	fail() { seq -f "m%.0f fail $EPOCHSECONDS first-failure ib:down mlx5_0:1 is DOWN" "$1" | write_notes; }
	fail 1
	user srun -w n1 true
	prints n1 drained

	fail 1024
	before=$(calls_of NODE_INFO)
	health n2; health n2
	prints "$before" calls_of NODE_INFO
	logged "node n2: did not drain the node, as so many nodes fail"
	admin scontrol update 'node=m[1-1024]' comment=mended
	health_after 1801 n2
	prints "n1 n2" drained
}

@test "by default each partition of several nodes keeps one in service, also when they fail together" {
	CONF=$'PartitionName=pair Nodes=n[1-2]\nPartitionName=single Nodes=n3' start_cluster no-subnet-manager*3 one-rail
	health n1 n2; health n1 n2
	prints 1 wc -w < <(drained)
	health n1; health n2
	prints 1 wc -w < <(drained)
	logged "did not drain the node, as MaxDrained leaves each partition a node"
	health n3; health n3
	[[ $(drained) == n[12]" n3" ]]
}

@test "a MaxDrained that a site has set may drain a whole partition" {
	start_cluster no-subnet-manager*2
	configure MaxDrained=2
	health n1 n2; health n1 n2
	prints "n1 n2" drained
}

@test "cloud nodes that are powered down do not raise the default MaxDrained" {
	CONF=$'NodeName=c[1-100] State=CLOUD\nPrivateData=cloud\nSuspendProgram=/bin/true\nResumeProgram=/bin/true\nSuspendTime=9999' \
		start_cluster no-subnet-manager*4
	for node in n{1..4}; do health "$node" && health "$node"; done
	prints "n1 n2" drained
}
