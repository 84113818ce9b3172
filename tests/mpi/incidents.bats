# The real libraries on imaginary adapters, without the plugin and with it.
load suite

PHANTOM_WARNING="No OpenFabrics connection schemes"

@test "without the plugin, openib warns of the phantom port" {
	SPANK="" start_mpi phantom-port
	run -0 batch "$OVER_OPENIB $ALONE allreduce.openmpi"
	[[ $output == *"$PHANTOM_WARNING"*"Local port:           2"* ]]
}

@test "with the plugin, openib is silent and still uses the good port" {
	start_mpi phantom-port phantom-first-port
	run -0 batch -w n1 "$OVER_OPENIB $ALONE allreduce.openmpi"
	summed_on mlx4_0:1

	# Here the list is in the node's file.
	run -0 batch -N2 "$OVER_OPENIB $ALONE allreduce.openmpi"
	summed_on mlx4_0:1

	run -0 batch -w n2 "$OVER_OPENIB $ALONE allreduce.openmpi"
	summed_on mlx4_0:2
}

# ucx_devices [OPTION]...: the network devices that UCX opens in a batch job, and its warnings.
ucx_devices() {
	batch "$@" "$WITH_VERBS ucx_info -p -w -u t" |
		sed -nE '/WARN|ERROR/p; s,.*flags .* (tcp|rc_verbs)/,,p' | sort -u | xargs -d '\n'
}

@test "UCX leaves the phantom port out, and keeps its TCP devices" {
	start_mpi 'phantom-port*2'
	prints "lab0 lo mlx4_0:1 mlx4_0:2" ucx_devices --ib-check=off
	prints "lab0 lo mlx4_0:1" ucx_devices
	prints "lab0 lo mlx4_0:1" ucx_devices -N2
}

@test "UCX does not complain of the allow-list's TCP devices under strict's ban" {
	start_mpi 'phantom-port*2'
	prints "mlx4_0:1" ucx_devices -N2 --ib-check=strict
}

@test "Steer= picks the libraries that are steered" {
	start_mpi phantom-port
	configure Steer=ucx
	prints "n1 openib= ucx=mlx4_0:1,lo,lab0 nccl=" batch lists
	configure Steer=openib,nccl
	prints "n1 openib=mlx4_0:2 ucx=all nccl=^=mlx4_0:2" batch lists
	configure Steer=none
	prints "n1 openib= ucx=all nccl=" batch lists
}

# Both libraries are installed, and both device nodes exist, as they do with libpsm2-compat.
start_psm() {
	start_mpi "$@"
	admin ln -s null /dev/ipath
	admin ln -s null /dev/hfi1_0
}

# Open MPI logs its choice, and then dies on the imaginary device.
SELECT_MTL="ulimit -c 0; $ALONE OMPI_MCA_mtl_base_verbose=10 timeout 60 allreduce.openmpi"

selected_mtl() {
	batch "$@" "$SELECT_MTL" | sed -n 's/.*mtl) Selected component \[\(.*\)\]/\1/p'
}

@test "Open MPI selects psm on True Scale and psm2 on Omni-Path" {
	start_psm true-scale omni-path
	prints psm selected_mtl -w n1
	prints psm2 selected_mtl -w n2
}

@test "on True Scale, Open MPI does not even load its psm2 component" {
	start_psm true-scale
	run batch --ib-check=off "$SELECT_MTL"
	[[ $output == *"loaded component psm2"* ]]
	run batch "$SELECT_MTL"
	[[ $output == *"loaded component psm"* && $output != *"component psm2"* ]]
}

@test "with both cards, Transport= and Exclude= decide" {
	start_psm true-scale-and-omni-path
	prints psm2 selected_mtl
	configure Transport=psm
	prints psm selected_mtl
	prints psm2 selected_mtl --ib-check=off
	configure Exclude=hfi1_0:1
	prints psm selected_mtl
}

@test "a forced transport does not abort the job of a user who turns the MTLs off" {
	start_mpi true-scale
	configure Transport=psm
	prints "1 ranks sum to 1" user env OMPI_MCA_mtl=^psm,ofi srun --mpi=pmix allreduce.openmpi
}

@test "a renamed PSM device is missed by Open MPI, and the user is told" {
	start_psm renamed-true-scale
	run -0 batch --ib-check=strict "$ALONE OMPI_MCA_mtl_base_verbose=10 allreduce.openmpi"
	[[ $output != *"Selected component"* && $output == *"1 ranks sum to 1"* ]]
	prints 1 count "^ib-check: n1: Open MPI will not find the PSM device under the name ibp3s0; ask"
	prints "" drained
}
