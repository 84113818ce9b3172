# What needs neither openib nor the stand-in for verbs, and so also holds for a later Debian's Open MPI, MPICH and UCX.
load suite

@test "any release: an allreduce on steered nodes prints its sum and nothing else" {
	start_mpi phantom-port phantom-first-port 'true-scale*2' 'omni-path*2'
	for pair in n1,n2 n3,n4 n5,n6; do
		run -0 batch -w "$pair" -n2 "mpirun.openmpi allreduce.openmpi; srun -K --mpi=pmix allreduce.openmpi"
		same $'2 ranks sum to 3\n2 ranks sum to 3' "$output"
	done
}

@test "any release: each rank's UCX has its own node's list, under every launcher" {
	start_mpi phantom-port phantom-first-port only-second-port-cabled
	run -0 batch -N3 "srun lists; mpirun.openmpi --map-by ppr:1:node lists; mpiexec.mpich -ppn 1 lists"
	prints 3 count "^n1 .* ucx=mlx4_0:1,lo,lab0 "
	prints 3 count "^n2 .* ucx=mlx4_0:2,lo,lab0 "
	prints 3 count "^n3 .* ucx=all "
}

@test "any release: strict keeps Open MPI off TCP" {
	start_mpi 'only-second-port-cabled*2'
	prints "2 ranks sum to 3" batch -N2 "mpirun.openmpi allreduce.openmpi"
	run -1 batch -N2 --ib-check=strict "mpirun.openmpi allreduce.openmpi"
	[[ $output != *"ranks sum"* && $output != *Segmentation* ]]
	prints FAILED job State 2
}
