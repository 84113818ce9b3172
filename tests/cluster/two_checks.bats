# A job starts while another check of its node is changing the node's drain.
load suite

WAITS='waits for another check'

# hold_health NODE: starts a health check, and stops it just before it drains the node or lifts the drain.
hold_health() {
	gcc -shared -fPIC -o "$LAB/held_drain.so" "$BATS_TEST_DIRNAME/held_drain.c"
	on "$1" env -i SLURMD_NODENAME="$1" LD_PRELOAD="$PRELOAD $LAB/held_drain.so" "$PROGRAMS/health" 3>&- 4>&- &
	held=$!
	await test -e "$LAB/home/held"
}

release_health() {
	touch "$LAB/home/go"
	wait "$held"
}

slow_down() {
	set_port "$LAB/$1" mlx5_0:1 "rate=100 Gb/sec (1X NDR)"
}

@test "a drain that is undone for MaxDrained neither ends a job nor puts off its first step" {
	start_cluster one-rail*3
	configure MaxDrained=1
	slow_down n1
	slow_down n2
	health n1 n2
	hold_health n2
	health n1
	id=$(submit --no-requeue -w n2,n3 'srun true')
	await logged "node n2, job $id: $WAITS"
	release_health
	await_state COMPLETED "$id"
	prints n1 drained
	grep -q 'n2: warning: ib:narrow' "$LAB/home/$id.out"
}

@test "a job is ended only once the drain is made and logged" {
	start_cluster one-rail*3
	slow_down n2
	health n2
	hold_health n2
	id=$(submit --no-requeue -w n2,n3 'srun true')
	await logged "node n2, job $id: $WAITS"
	release_health
	await_state FAILED "$id"
	prints $'drained the node\nwill refuse' grep -aoE 'drained the node|will refuse' "$LAB/syslog"
}

@test "a job is moved if the other check does not finish" {
	start_cluster one-rail*2
	slow_down n1
	health n1
	hold_health n1
	id=$(submit -w n1 true)
	await logged "job $id: requeued the job"
	release_health
	prints n1 drained
}
