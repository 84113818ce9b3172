# Jobs on a node that has been sound, which the prolog sees to without the worker program.
# shellcheck disable=SC2016,SC2034
load suite

start_seasoned() {
	start_cluster "$@"
	user srun -N"$#" true
	await idle_nodes_are "$#"
}

@test "a job on a node that is still sound needs no worker program, and is still steered" {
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
	health n1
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

@test "a check reads a port's state once, and only the job start that first finds a fault looks twice" {
	start_seasoned one-rail
	reads_by() {
		on n1 env SLURMD_NODENAME=n1 SLURM_JOB_ID=1 ASAN_OPTIONS=detect_leaks=0 \
			strace -f -e trace=openat -o "$LAB/trace" "$PROGRAMS/$1"
		grep -c '"ports/1/state"' "$LAB/trace"
	}
	prints 1 reads_by prolog
	set_port "$LAB/n1" mlx5_0:1 "rate=100 Gb/sec (2X HDR)"
	configure Fail=slow
	prints 2 reads_by prolog
	prints 1 reads_by prolog
	prints 1 reads_by health
	prints n1 drained
}

# A strict step is refused if the record that it has asked for is replaced by an older one.
@test "a health check that is slow to save its record does not replace a later one" {
	start_cluster one-rail
	on n1 env -i SLURMD_NODENAME=n1 ASAN_OPTIONS=detect_leaks=0 \
		strace -f -o /dev/null -e inject=rename:delay_enter=1000000 "$PROGRAMS/health" 3>&- &
	await compgen -G "$LAB/n1/run/record.*~"
	on n1 env -i SLURMD_NODENAME=n1 "$PROGRAMS/worker" refresh
	later=$(<"$LAB/n1/run/record")
	wait $!
	prints "$later" cat "$LAB/n1/run/record"
}
