# A job in a real Apptainer container must work as it does with --ib-check=off.
# shellcheck disable=SC2016
load suite

NCCL=nccl_ports.2.27

@test "an image's include list does not abort Open MPI, however the container is started" {
	start_mpi 'phantom-port*2'
	add_image
	put "$IMAGE/.singularity.d/env/90-environment.sh" "export OMPI_MCA_btl_openib_if_include=mlx4_0:1"
	run -0 user srun --mpi=pmix sh -c "$CONTAINED $OVER_OPENIB allreduce.openmpi"
	summed_on mlx4_0:1

	# No step sees the script of a job that salloc starts, and mpirun's daemons start the container.
	put "$LAB/home/wrapper" '#!/bin/sh' "exec $CONTAINED env"
	chmod +x "$LAB/home/wrapper"
	run -0 user salloc -Q -N2 sh -c "$OVERLAP; $MPIRUN $CONTAINED env; $MPIRUN ./wrapper"
	prints 4 count ^OMPI_MCA_btl_openib_if_include=
	prints 4 count ^UCX_NET_DEVICES=mlx4_0:1,
	prints 0 count '^OMPI_MCA_btl_openib_if_exclude=\|^IB_CHECK_LAUNCHER='
}

@test "UCX does not warn of our list in an image that has no verbs provider" {
	start_mpi phantom-port
	add_image
	rm -r "$IMAGE"/etc/libibverbs.d/* "$IMAGE"/usr/lib/*/libibverbs
	local ucx="$CONTAINED $WITH_VERBS ucx_info -p -u t"
	run -0 batch "$ucx"
	[[ $output == *tcp/lab0* && $output != *WARN* ]]
	run -0 batch "export UCX_WARN_INVALID_CONFIG=y; $ucx"
	[[ $output == *WARN*mlx4_0:1* ]]
}

@test "an image's nccl.conf stays in force, and without one NCCL is kept off the bad port" {
	start_rails
	add_image
	ranks_use "$RAILS" 1 batch "$CONTAINED $NCCL"
	put "$LAB/home/mine.conf" "NCCL_IB_HCA==mlx5_4"
	put "$IMAGE/etc/nccl.conf" "NCCL_IB_HCA==mlx5_0,mlx5_3"
	ranks_use "mlx5_0 mlx5_3" 4 batch -N2 "srun $APPTAINER image $NCCL; $MPIRUN $CONTAINED $NCCL"
	ranks_use mlx5_4 1 batch "srun $APPTAINER -B mine.conf:/etc/nccl.conf $IMAGE $NCCL"
}

# The lab's user cannot mount a SIF file, so the step only names it.
@test "a SIF file counts as a container, and not as a script that is too long to read" {
	start_mpi phantom-port
	add_image
	admin env HOME="$LAB" apptainer -q build --mksquashfs-args "-noD -noF" "$LAB/home/image.sif" "$IMAGE"
	run -0 user srun sh -c env name ./image.sif
	prints 1 count '^NCCL_IB_HCA=^=mlx4_0:2$'
	prints 0 count '^OMPI_MCA_btl_openib_if_exclude=\|^ib-check'
}

@test "a clean environment has none of our variables, and a strict job is told so" {
	start_rails
	add_image
	run -0 batch -N2 --ib-check=strict "srun $APPTAINER --cleanenv $IMAGE env"
	prints 2 count "^ib-check: n.: .*clean environment"
	prints 0 count '^\(OMPI\|UCX\|NCCL\)_'
}
