# shellcheck shell=bash
# shellcheck disable=SC2034
# The words of the mpi suite, and those for NCCL and Apptainer.

# shellcheck source=tests/mpi/suite.bash
source "${BASH_SOURCE[0]%/*}/../mpi/suite.bash"

MPIRUN="mpirun.openmpi --map-by ppr:1:node"

# Two like nodes. Each has eight rails, and a storage port on Ethernet that jobs must keep off.
RAILS="mlx5_0 mlx5_3 mlx5_4 mlx5_5 mlx5_6 mlx5_9 mlx5_10 mlx5_11"
ALL_PORTS="mlx5_0 mlx5_1 mlx5_3 mlx5_4 mlx5_5 mlx5_6 mlx5_9 mlx5_10 mlx5_11"
start_rails() {
	start_mpi 'rails-beside-storage-ethernet*2'
	configure LinkLayer=InfiniBand
}

# ranks_use DEVICES COUNT COMMAND...: so many ranks of the command report, and NCCL has those devices on each.
ranks_use() {
	local output line count=0
	output=$("${@:3}" 2>&1) || { echo "$output" && return 1; }
	while read -r line; do
		same "$(xargs -n1 <<<"$1")" "$(grep -oP '\]\K\w+(?=:1/)' <<<"$line")" || return
		((++count))
	done < <(grep 'NET/IB : Using' <<<"$output")
	((count == $2)) || { echo "$count ranks reported: $output" && return 1; }
}

# add_image: Apptainer, and a fresh image in the folder $IMAGE. Jobs start programs in it with $CONTAINED.
add_image() {
	IMAGE=$LAB/home/image
	APPTAINER="apptainer -q exec -B /run/spool,/run/tmp,$CONDA_CACHE"
	CONTAINED="$APPTAINER $IMAGE"
	cp -a "$IMAGE_BUILT" "$IMAGE"
	# shellcheck disable=SC2016
	put /usr/bin/apptainer '#!/bin/sh' "PATH=\$PATH:$CONDA_CACHE/apptainer/bin" \
		"exec $CONDA_CACHE/apptainer/bin/apptainer \"\$@\""
	admin chmod +x /usr/bin/apptainer
}
