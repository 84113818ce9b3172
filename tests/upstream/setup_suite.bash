# shellcheck shell=bash
# Fetches Intel MPI with its PSM3, Open MPI 5 and a UCX of 1.20 or later from conda-forge, as Debian 12 has none of them.
# Needs micromamba.

setup_suite() {
	local headers here=${BASH_SOURCE[0]%/*}
	UPSTREAM=$(mktemp -d /tmp/ib-check-upstream.XXXXXX)
	export UPSTREAM INTEL_MPI=$UPSTREAM/intel NEW_UCX=$UPSTREAM/ucx PROGRAMS_BUILT=$BATS_SUITE_TMPDIR/programs
	chmod 755 "$UPSTREAM"
	fetch "$INTEL_MPI" impi_rt
	fetch "$NEW_UCX" 'ucx>=1.20' 'openmpi>=5'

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
	chmod -R a+rX "$PROGRAMS_BUILT"
}

teardown_suite() {
	rm -rf "$UPSTREAM"
}

# fetch FOLDER PACKAGE...
fetch() {
	HOME=$UPSTREAM micromamba create -q -y -r "$UPSTREAM/cache" -p "$1" --override-channels -c conda-forge "${@:2}"
}
