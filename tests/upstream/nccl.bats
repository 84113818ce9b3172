# Other releases of NCCL than the one of the nccl suite. 2.12 is older than NCCL_CONF_FILE.
load ../nccl/suite

@test "each release of NCCL drops just the ports in our list, under srun and under MPICH's and Intel's mpiexec" {
	start_rails
	for release in 2.12 2.32; do
		ranks_use "$ALL_PORTS" 2 user srun -N2 --ib-check=off "nccl_ports.$release"
		ranks_use "$RAILS" 6 batch -N2 "srun nccl_ports.$release; mpiexec.mpich -ppn 1 nccl_ports.$release
			I_MPI_ROOT=$INTEL_MPI I_MPI_PIN=0 $INTEL_MPI/bin/mpiexec -ppn 1 nccl_ports.$release"
	done
}

@test "under Open MPI's mpirun, a new NCCL has the list on every node, and an old one on none" {
	start_rails
	ranks_use "$RAILS" 2 batch -N2 "$MPIRUN nccl_ports.2.32"
	ranks_use "$ALL_PORTS" 2 batch -N2 "$MPIRUN nccl_ports.2.12"
}

@test "strict keeps NCCL from falling back to TCP" {
	start_rails
	run -0 user srun -N2 env NCCL_IB_DISABLE=1 nccl_ports.2.12
	prints 2 count "Using network Socket"
	run ! user srun -N2 --ib-check=strict env NCCL_IB_DISABLE=1 nccl_ports.2.12
	[[ $output == *"network IB not found"* ]]
}
