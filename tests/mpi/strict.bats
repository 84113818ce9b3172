# What strict forbids, what only a job can show, and a node that endangers the fabric.
load suite

@test "a multi-node strict job that could only run over TCP aborts cleanly" {
	start_mpi 'only-second-port-cabled*2' # without the stand-in, no library can open the adapter
	local command
	for command in "mpirun.openmpi allreduce.openmpi" "srun -K --mpi=pmix allreduce.openmpi" \
		"mpiexec.mpich allreduce.mpich"; do
		prints "2 ranks sum to 3" batch -N2 "$command"
		run -1 batch -N2 --ib-check=strict "$command"
		[[ $output != *"ranks sum"* && $output != *"Segmentation"* ]]
		[[ ${output,,} =~ unreachable|unable\ to\ reach ]]
	done
	prints "" drained
}

@test "a single-node strict job runs, also under a mpirun on the login node" {
	start_mpi only-second-port-cabled
	run -0 batch -n2 --ib-check=strict \
		"mpirun.openmpi allreduce.openmpi; srun --mpi=pmix allreduce.openmpi; mpiexec.mpich allreduce.mpich"
	prints 3 count "^2 ranks sum to 3$"
	run -0 user prlimit --memlock=65536: salloc -Q -n2 --ib-check=strict mpirun.openmpi allreduce.openmpi
	[[ $output == "2 ranks sum to 3" ]]
}

with_low_memlock() {
	user prlimit --memlock=65536: "$@"
}

@test "a low locked-memory limit is told on stderr, once for each node of a multi-node job" {
	start_mpi 'one-rail*2'
	with_low_memlock sbatch -N2 -n4 -o out -e err --wrap "srun true; srun true; mpirun.openmpi true; echo ran"
	await_state COMPLETED 1
	prints ran cat "$LAB/home/out"
	run -0 cat "$LAB/home/err"
	((${#lines[@]} == 2))
	prints 1 count '^ib-check: n1: the locked-memory limit is 64 KiB, .*ulimit -l unlimited'
	prints 1 count '^ib-check: n2: the locked-memory limit is 64 KiB'

	run -0 with_low_memlock srun -N1 true
	[[ -z $output ]]
	prints "" drained
}

@test "a line from a node whose output mpirun discards still reaches the user, once" {
	start_mpi one-rail pcie-trained-down
	run -0 batch -N2 "mpirun.openmpi allreduce.openmpi; mpirun.openmpi true"
	prints 1 count "ib-check: n2: warning: ib:pcie"
	run -0 user salloc -N2 mpirun.openmpi allreduce.openmpi
	prints 1 count "ib-check: n2: warning: ib:pcie"
}

@test "strict refuses a low locked-memory limit only where no script can raise it" {
	start_mpi 'one-rail*2'
	run ! with_low_memlock srun -N2 --ib-check=strict echo ran
	[[ $output == *"strict refuses this step: the locked-memory limit"* ]]
	prints 0 count ^ran

	put "$LAB/home/raise" "ulimit -l hard"
	put "$LAB/home/wrapper" '#!/bin/bash' '. ./raise' 'echo ran'
	chmod +x "$LAB/home/wrapper"
	run -0 with_low_memlock srun -N2 --ib-check=strict nice ./wrapper
	prints 2 count "^ib-check: n.: the locked-memory limit is 64 KiB"
	prints 2 count ^ran

	with_low_memlock sbatch -N2 --ib-check=strict -o 3.out --wrap "ulimit -l \$(ulimit -H -l); srun echo ran"
	with_low_memlock sbatch -N2 --ib-check=strict -o 4.out --wrap "bash -c 'ulimit -s hard -l hard; srun echo ran'"
	with_low_memlock sbatch -N2 --ib-check=strict -o 5.out --wrap "exec bash -c '. ./raise; srun echo ran'"
	await_state COMPLETED 3,4,5
	prints $'ran\nran' output_of 3
	prints $'ran\nran' output_of 4
	[[ $(output_of 5) == "ib-check: n1: the locked-memory limit"*$'\nran\nran' ]]

	# No script gets past the hard limit, which steps have from slurmd.
	admin prlimit --memlock=65536:65536 --pid "$(admin cat /run/n1.pid)"
	run -1 batch -N2 --ib-check=strict "ulimit -l unlimited; echo ran"
	[[ $output == *"strict refuses this step: the locked-memory limit is 64 KiB"* ]]
	prints "" drained
}

@test "the psm2-compat folder is told once on True Scale, and refused by strict" {
	start_mpi true-scale omni-path
	local compat=--export=ALL,LD_LIBRARY_PATH=/usr/lib64/psm2-compat
	run -0 batch -N2 -n4 "$compat" "srun true; srun true"
	((${#lines[@]} == 1))
	[[ $output == "ib-check: n1: LD_LIBRARY_PATH has the psm2-compat folder"*"take that folder out" ]]

	run -1 batch -w n1 --ib-check=strict "$compat" "echo ran"
	[[ $output == *"strict refuses this step: LD_LIBRARY_PATH"* ]]
	prints 0 count ^ran
	run -0 batch -w n1 --ib-check=strict "$compat" "unset LD_LIBRARY_PATH; echo ran"
	prints 1 count ^ran
	prints ran batch -w n2 --ib-check=strict "$compat" "echo ran"
	prints "" drained
}

@test "a started script's two-node mpirun is refused on a node since drained for 1X SDR" {
	start_mpi 'one-rail*2'
	mkfifo -m 666 "$LAB/home/go"
	local id
	id=$(submit -N2 "mpirun.openmpi allreduce.openmpi; read go <go
		mpirun.openmpi allreduce.openmpi || echo mpirun failed; srun -N1 -n1 -w n2 echo one node runs")
	await grep -qs "2 ranks" "$LAB/home/$id.out"
	set_port "$LAB/n2" mlx5_0:1 "rate=2.5 Gb/sec (1X SDR)"
	drains() { health n2 && prints n2 drained; }
	await drains
	echo >"$LAB/home/go"
	await_state COMPLETED "$id"
	run -0 output_of "$id"
	prints 1 count "ranks sum"
	prints 1 count "ib-check: n2: this node is drained, .*ib:narrow mlx5_0:1"
	[[ $output == *"mpirun failed"*"one node runs"* ]]
}
