# shellcheck shell=bash
# Fetches Intel MPI and a UCX of 1.20 or later from conda-forge, as Debian 12 has neither. Needs micromamba.

setup_suite() {
	local headers here=${BASH_SOURCE[0]%/*}
	UPSTREAM=$(mktemp -d /tmp/ib-check-upstream.XXXXXX)
	export UPSTREAM INTEL_MPI=$UPSTREAM/intel NEW_UCX=$UPSTREAM/ucx PROGRAMS_BUILT=$BATS_SUITE_TMPDIR/programs
	chmod 755 "$UPSTREAM"
	fetch "$INTEL_MPI" impi_rt
	fetch "$NEW_UCX" 'ucx>=1.20'

	# Intel's runtime comes without headers, but has MPICH's binary interface.
	mkdir -p "$PROGRAMS_BUILT"
	read -ra headers < <(pkg-config --cflags-only-I mpich)
	gcc -o "$PROGRAMS_BUILT/allreduce.intel" "$here/../mpi/allreduce.c" "${headers[@]}" \
		-L"$INTEL_MPI/lib" -Wl,-rpath,"$INTEL_MPI/lib" -lmpi
	chmod -R a+rX "$PROGRAMS_BUILT"
}

teardown_suite() {
	rm -rf "$UPSTREAM"
}

# fetch FOLDER PACKAGE
fetch() {
	HOME=$UPSTREAM micromamba create -q -y -r "$UPSTREAM/cache" -p "$1" --override-channels -c conda-forge "$2"
}
