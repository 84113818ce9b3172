# Which ports the real NCCL chooses.
# shellcheck disable=SC2016
load suite

NCCL=nccl_ports.2.27

@test "like nodes give NCCL the same rails under every launcher" {
	start_rails
	local each="srun $NCCL; $MPIRUN $NCCL; mpiexec.mpich -ppn 1 $NCCL"
	ranks_use "$ALL_PORTS" 2 user srun -N2 --ib-check=off $NCCL
	ranks_use "$RAILS" 6 batch -N2 "$each"
	ranks_use "$RAILS" 6 user salloc -Q -N2 sh -c "$OVERLAP; $each"
}

@test "the user's nccl.conf stays in force under mpirun, and the ranks still have the same rails" {
	start_rails
	put "$LAB/home/.nccl.conf" "NCCL_IB_HCA==mlx5_0,mlx5_3"
	ranks_use "mlx5_0 mlx5_3" 4 batch -N2 "srun $NCCL; $MPIRUN $NCCL"

	put "$LAB/home/.nccl.conf" "NCCL_IB_PCI_RELAXED_ORDERING=0"
	ranks_use "$ALL_PORTS" 2 batch -N2 "$MPIRUN $NCCL"
	prints 2 grep -c "NCCL_IB_PCI_RELAXED_ORDERING set by environment to 0" "$LAB/home/2.out"
	ranks_use "$RAILS" 2 user srun -N2 $NCCL
}

@test "the account's nccl.conf stays in force in a job whose HOME is elsewhere" {
	start_rails
	put "$LAB/home/.nccl.conf" "NCCL_IB_HCA==mlx5_3"
	ranks_use mlx5_3 1 user srun --export=ALL,HOME=/tmp $NCCL
}

@test "ranks that mpirun starts over ssh have the same rails as its own" {
	start_rails
	# Like ssh, it gives its command a fresh environment. The nodes are alike, so it may stay on this one.
	put "$LAB/home/agent" '#!/bin/sh' shift 'exec env -i PATH="$PATH" HOME="$HOME" sh -c "$*"'
	chmod +x "$LAB/home/agent"
	ranks_use "$ALL_PORTS" 2 batch -N2 "$MPIRUN --mca plm rsh --mca plm_rsh_agent \$PWD/agent $NCCL"
}

@test "a script's default list is not displaced, in the script or in a wrapper that mpirun starts" {
	start_rails
	local default='export NCCL_IB_HCA=${NCCL_IB_HCA:-=mlx5_0}'
	ranks_use mlx5_0 1 batch "$default; $NCCL"
	put "$LAB/home/wrapper" '#!/bin/sh' "$default" "$NCCL"
	chmod +x "$LAB/home/wrapper"
	ranks_use mlx5_0 6 user salloc -Q -N2 sh -c "$OVERLAP; srun ./wrapper; $MPIRUN ./wrapper; mpiexec.mpich -ppn 1 ./wrapper"
}
