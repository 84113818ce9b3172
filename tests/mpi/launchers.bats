# One job across unlike nodes: every rank must arrive at its own node's lists, however it is started.
load suite

declare -gA LISTS=(
	[phantom-port]="openib=mlx4_0:2 ucx=mlx4_0:1,lo,lab0 nccl=^=mlx4_0:2"
	[phantom-first-port]="openib=mlx4_0:1 ucx=mlx4_0:2,lo,lab0 nccl=^=mlx4_0:1"
	[phantom-on-second-card]="openib=mlx4_1:2 ucx=mlx4_0:1,mlx4_1:1,lo,lab0 nccl=^=mlx4_1:2"
	[only-second-port-cabled]="openib= ucx=all nccl="
)
MPIRUN="mpirun.openmpi --map-by ppr:1:node"
EVERY_LAUNCHER="$OVERLAP; srun lists; $MPIRUN lists; mpiexec.mpich -ppn 1 lists"

start_nodes() {
	NODES=("$@")
	start_mpi "$@"
}

# What one rank on each node prints.
own_lists() {
	local i
	for i in "${!NODES[@]}"; do
		echo "n$((i + 1)) ${LISTS[${NODES[i]}]}"
	done
}

# with_first CASE...: every launcher, from every kind of allocation.
with_first() {
	local thrice
	start_nodes "$@"
	thrice=$(own_lists && own_lists && own_lists)
	same "$thrice" "$(batch -N$# "$EVERY_LAUNCHER")"
	same "$thrice" "$(user salloc -Q -N$# sh -c "$EVERY_LAUNCHER" 2>&1)"

	put /etc/slurm/slurm.conf "$(admin cat /etc/slurm/slurm.conf)" LaunchParameters=use_interactive_step \
		'InteractiveStepOptions="--interactive --preserve-env sh script"'
	put "$LAB/home/script" "$EVERY_LAUNCHER"
	same "$thrice" "$(user salloc -Q -N$# 2>&1)"
}

@test "each rank gets its own lists, with the phantom-port node first" {
	with_first phantom-port phantom-first-port phantom-on-second-card
}

@test "each rank gets its own lists, with the node whose good port is the second first" {
	with_first phantom-first-port phantom-on-second-card phantom-port
}

@test "each rank gets its own lists, with the node of two cards first, and a healthy one behind it" {
	with_first phantom-on-second-card phantom-port phantom-first-port only-second-port-cabled
}

@test "each rank gets its own lists, with a healthy node first" {
	with_first only-second-port-cabled phantom-port phantom-first-port
}

@test "each rank gets its own lists under --export=NONE" {
	start_nodes phantom-port phantom-first-port
	same "$(own_lists && own_lists && own_lists)" \
		"$(batch -N2 --export=NONE "srun /usr/bin/lists; $MPIRUN --launch-agent /usr/bin/orted -x PATH lists
			mpiexec.mpich -ppn 1 lists")"
}

@test "each rank gets its own lists when mpirun runs in a step: directly, at a prompt or from a script" {
	start_nodes phantom-port phantom-first-port
	local one="srun --preserve-env -N1 -n1 -w n1"
	same "$(own_lists)" "$(batch -N2 "$one $MPIRUN lists")"
	same "$(own_lists)" "$(batch -N2 "echo $MPIRUN lists | $one bash --norc")"
	put "$LAB/home/driver" "#!/bin/sh" "$MPIRUN lists"
	chmod +x "$LAB/home/driver"
	same "$(own_lists)" "$(batch -N2 "$one ./driver")"
}

@test "ib-check env in a script gives mpirun nothing to copy" {
	start_nodes phantom-port phantom-first-port
	same "$(own_lists)" "$(batch -N2 "eval \"\$(ib-check env)\"; $MPIRUN lists")"
}

@test "--ib-check=off on an inner srun takes back all that the script was given" {
	start_nodes phantom-port phantom-first-port
	run -0 batch -N2 --ib-check=strict "env | grep -c ^UCX_; srun --ib-check=off env"
	[[ ${lines[0]} != 0 ]]
	prints 2 count ^SLURMD_NODENAME=
	prints 0 count '^\(OMPI_\|UCX_\|NCCL_\|IB_CHECK_SET\)'
}
