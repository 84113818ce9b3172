# --ib-check=requeue,hang=TIME: a job that sends nothing after a link fault is restarted.
# shellcheck disable=SC2016,SC2030,SC2031
load suite

HANGS='[ -n "$SLURM_RESTART_COUNT" ] || srun sh -c "touch up.\$SLURMD_NODENAME; sleep 1000"'
minutes=0

# start_job OPTION...: on n1 and n2, of three nodes.
start_job() {
	start_cluster one-rail*3
	send 1
	id=$(submit -N2 --ib-check=requeue,hang=3m "$@" "$HANGS")
	await test -e "$LAB/home/up.n2"
}

send() {
	sent=$((${sent:-0} + $1))
	set_port "$LAB/n2" mlx5_0:1 "counters/port_xmit_data=$sent" "counters/port_rcv_data=$sent"
}

# pass MINUTES WORDS: in each, n2 sends that much and has a health check.
pass() {
	for _ in $(seq "$1"); do
		send "$2"
		health_after $((++minutes * 60)) n2
	done
}

counter_reads() {
	on n2 env SLURMD_NODENAME=n2 ASAN_OPTIONS=detect_leaks=0 strace -f -e trace=openat -o "$LAB/trace" "$PROGRAMS/health"
	grep -c port_xmit_data "$LAB/trace" || true
}

@test "a job is restarted when only a trickle follows a fault, and not for silence or a fault alone" {
	start_job
	pass 3 9000000000
	pass 4 0
	bounce n2
	pass 5 9000000000
	pass 2 1000000
	prints 0 job RestartCnt "$id"
	pass 1 1000000
	await_state COMPLETED "$id"
	prints 'n[1,3]' job NodeList "$id"
	why='no RDMA traffic for 3m after this: mlx5_0:1 lost its link'
	grep -q "ib-check: n2: restarting the job, which has had $why" "$LAB/home/$id.out"
	grep -q "this job was restarted after a fault on n2: $why" "$LAB/home/$id.out"
	logged "job $id: restarted the job, because of n2: $why"
}

@test "the manual's training script goes on from its checkpoint after a failure, and after a hang" {
	start_cluster one-rail*4
	health n{1..4}
	sed -n '/^## A job that checkpoints/,/^```$/p' "$BATS_TEST_DIRNAME/../../docs/users.md" | sed '1,/^```sh/d; $d' >"$LAB/home/job.sh"
	put ./train '#!/bin/bash' '[[ $SLURM_PROCID == 0 ]] || exit 0' 'epoch=1' '[[ $3 != --resume ]] || epoch=$(($(<"$2") + 1))' \
		'echo "$epoch" >"$2"; echo "epoch $epoch"; touch "in.$epoch"' \
		"case \$epoch in 1) $(until_file fail); exit 1 ;; 2) sleep 1000 ;; esac"
	admin chmod +x train
	id=$(user sbatch --parsable -o %j.out job.sh)
	await test -e "$LAB/home/in.1"
	bounce n1
	touch "$LAB/home/fail"
	await test -e "$LAB/home/in.2"
	node=$(job BatchHost "$id")
	set_port "$LAB/$node" mlx5_0:1 counters/port_{xmit,rcv}_data=7
	bounce "$node"
	health "$node"
	health_after 601 "$node"
	await_state COMPLETED "$id"
	prints "epoch 1 epoch 2 epoch 3" xargs < <(grep ^epoch "$LAB/home/$id.out")
}

@test "a job that is suspended, or was during its silence, has not hung" {
	start_job
	bounce n2
	admin scontrol suspend "$id"
	pass 6 0
	admin scontrol resume "$id"
	pass 2 0
	prints RUNNING job State "$id"
	prints 0 job RestartCnt "$id"
}

@test "a job is watched on a node where it has no step, though other jobs came after it" {
	start_cluster one-rail*3
	send 1
	id=$(submit -N2 --ib-check=hang=3m '[ -n "$SLURM_RESTART_COUNT" ] || { touch up; sleep 1000; }')
	await test -e "$LAB/home/up"
	user srun -w n2 true
	health n1
	await grep -q 'n1: hang= cannot watch this node' "$LAB/home/$id.out"
	bounce n2
	pass 4 0
	await prints 1 job RestartCnt "$id"
}

@test "a job that hangs and may not be requeued is told once" {
	start_job --no-requeue
	bounce n2
	pass 9 0
	await prints 1 grep -c 'cannot restart the job, .* may not be requeued' "$LAB/home/$id.out"
	prints RUNNING job State "$id"
}

@test "the traffic counters are read only while such a job is on the node" {
	start_job
	prints 1 counter_reads
	user scancel "$id"
	await_state CANCELLED "$id"
	health n2
	prints 0 counter_reads
	run -0 user srun -w n2 --ib-check=hang=1m true
	[[ $output == *'hang= has no effect on a step; give it to sbatch' ]]
}
