# Somebody else acts in the middle of a prolog: another check of its node, another node, or an admin.
# shellcheck disable=SC2016
load suite

WAITS='waits for another check'

# start_to_hold CASE...: a cluster whose checks can be stopped at a call.
start_to_hold() {
	PROLOG=/etc/slurm/prolog start_cluster "$@"
	before_prolog :
	gcc -shared -fPIC -o "$LAB/held_calls.so" "$BATS_TEST_DIRNAME/held_calls.c"
}

# hold_prologs POINT: every prolog that gets there is stopped.
hold_prologs() {
	before_prolog "cd $LAB/home; export LD_PRELOAD='$PRELOAD $LAB/held_calls.so' HOLD=$1"
}

# start_with_slow NODE...: three nodes, of which these have a narrow link and have failed one health check.
start_with_slow() {
	local node
	start_to_hold one-rail*3
	configure MaxDrained=1
	for node in "$@"; do set_port "$LAB/$node" mlx5_0:1 "rate=100 Gb/sec (1X NDR)"; done
	health "$@"
}

# hold_health NODE: starts a health check, and stops it just before it drains the node.
hold_health() {
	on "$1" env -i SLURMD_NODENAME="$1" LD_PRELOAD="$PRELOAD $LAB/held_calls.so" HOLD=drain "$PROGRAMS/health" 3>&- 4>&- &
	held=$!
	await test -e "$LAB/home/drain.held"
}

release_health() {
	touch "$LAB/home/drain.go"
	wait "$held"
}

@test "a drain that is undone for MaxDrained ends no job, delays no step, and is not made again" {
	CONF=MessageTimeout=60 start_with_slow n1 n2
	hold_prologs count
	id=$(submit --no-requeue -w n2,n3 'srun true')
	await test -e "$LAB/home/count.held"
	hold_health n2
	health n1
	touch "$LAB/home/count.go"
	await logged "node n2, job $id: $WAITS"
	release_health
	await_state COMPLETED "$id"
	grep -q 'n2: warning: ib:narrow' "$LAB/home/$id.out"
	prints n1 drained
	prints 1 grep -c 'node n2 state set to DRAIN' "$LAB/ctld.log"
	prints 1 grep -c 'node n2: took back a drain' "$LAB/syslog"
}

@test "a job is ended only once the drain is made and logged" {
	CONF=MessageTimeout=60 start_with_slow n2
	hold_health n2
	id=$(submit --no-requeue -w n2,n3 'srun true')
	await logged "node n2, job $id: $WAITS"
	release_health
	await_state FAILED "$id"
	prints $'drained the node\nwill refuse' grep -aoE 'drained the node|will refuse' "$LAB/syslog"
}

@test "a job is moved if the other check does not finish in time" {
	start_with_slow n1
	hold_health n1
	id=$(submit -w n1 true)
	await logged "job $id: requeued the job"
	release_health
	prints n1 drained
}

@test "a job that an admin suspends just before its requeue is not left held" {
	start_to_hold pcie-trained-down one-rail
	health n1
	hold_prologs count
	id=$(submit --ib-check=strict true)
	await test -e "$LAB/home/count.held"
	admin scontrol suspend "$id"
	touch "$LAB/home/count.go"
	await_state COMPLETED "$id"
	prints n2 job NodeList "$id"
}

@test "an exclusion that another node overwrites at the same moment is made again" {
	start_to_hold pcie-trained-down one-rail*3
	health n1
	hold_prologs exclusion
	id=$(submit -N2 --ib-check=strict true)
	await test -e "$LAB/home/exclusion.held"
	admin scontrol update job="$id" excnodelist=n4
	touch "$LAB/home/exclusion.go"
	await_state COMPLETED "$id"
	prints 1 job RestartCnt "$id"
	prints 'n[2-3]' job NodeList "$id"
}
