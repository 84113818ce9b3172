# A node's later jobs, which the prolog sees to without the worker for as long as the node is sound.
# shellcheck disable=SC2016,SC2034
load suite

start_seasoned() {
	start_cluster "$@"
	user srun -N"$#" true
}

@test "a job on a node that is still sound starts no worker, and is still steered" {
	start_seasoned phantom-port
	replace_program worker 'exit 1'
	configure Steer=nccl
	run -0 user srun sh -c 'echo "[$OMPI_MCA_btl_openib_if_exclude] $NCCL_IB_HCA"'
	[[ $output == '[] ^=mlx4_0:2' ]]
	prints "" cat "$LAB/syslog"
}

@test "a fault on a node that was sound is drained by the very next job" {
	start_seasoned one-rail one-rail
	set_port "$LAB/n1" mlx5_0:1 "rate=2.5 Gb/sec (1X SDR)"
	id=$(submit hostname)
	await_state COMPLETED "$id"
	prints n2 job NodeList "$id"
	prints 1 grep -c "node n1, job $id: drained the node: ib:narrow" "$LAB/syslog"
}

@test "a strict job is moved off a node that has been fine for other jobs" {
	start_seasoned no-adapter one-rail
	id=$(submit --ib-check=strict hostname)
	await_state COMPLETED "$id"
	prints n2 job NodeList "$id"
}

@test "the mode of a job that exports nothing still reaches its script" {
	start_seasoned one-rail one-rail
	id=$(submit -N2 --export=NONE --ib-check=strict 'echo $UCX_TLS')
	await_state COMPLETED "$id"
	printed "$id" ^tcp
}

@test "a config that has gone bad is logged, once" {
	start_seasoned one-rail
	configure Rate=fast
	user srun true
	await logged "only observing, as the config is bad"
	prints 1 grep -c . "$LAB/syslog"
}
