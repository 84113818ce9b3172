# shellcheck shell=bash
# Fetches Intel MPI with its PSM3, Open MPI 5, a UCX of 1.20 or later and two releases of NCCL, as Debian 12 has none of them.

# shellcheck source=tests/nccl/conda.bash
source "${BASH_SOURCE[0]%/*}/../nccl/conda.bash"

setup_suite() {
	local headers here=${BASH_SOURCE[0]%/*}
	export INTEL_MPI=$CONDA_CACHE/intel NEW_UCX=$CONDA_CACHE/ucx PROGRAMS_BUILT=$BATS_SUITE_TMPDIR/programs
	fetch intel impi_rt
	fetch ucx 'ucx>=1.20' 'openmpi>=5'

	# Intel's runtime comes without headers, but has MPICH's binary interface.
	mkdir -p "$PROGRAMS_BUILT"
	read -ra headers < <(pkg-config --cflags-only-I mpich)
	gcc -o "$PROGRAMS_BUILT/allreduce.intel" "$here/../mpi/allreduce.c" "${headers[@]}" \
		-L"$INTEL_MPI/lib" -Wl,-rpath,"$INTEL_MPI/lib" -lmpi
	read -ra headers < <(pkg-config --cflags pmix)
	gcc -o "$PROGRAMS_BUILT/allreduce.openmpi5" "$here/../mpi/allreduce.c" -I"$NEW_UCX/include" "${headers[@]}" \
		-L"$NEW_UCX/lib" -Wl,-rpath,"$NEW_UCX/lib" -lmpi "$NEW_UCX/lib/libpmix.so.2"
	gcc -shared -fPIC -o "$PROGRAMS_BUILT/fakeverbs.so" "$here/../mpi/fakeverbs.c" \
		-Wl,-rpath,"$NEW_UCX/lib" "$NEW_UCX/lib/libibverbs.so.1"
	build_nccl_ports 2.12 2.32
}
