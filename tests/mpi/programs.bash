# shellcheck shell=bash
# Builds the programs that jobs run, in $PROGRAMS_BUILT.

build_mpi_programs() {
	local here=${BASH_SOURCE[0]%/*} pmix
	export PROGRAMS_BUILT=$BATS_SUITE_TMPDIR/programs
	mkdir -p "$PROGRAMS_BUILT"
	gcc -Wall -Werror -shared -fPIC -o "$PROGRAMS_BUILT/fakeverbs.so" "$here/fakeverbs.c" -libverbs
	read -ra pmix < <(pkg-config --cflags --libs pmix)
	mpicc.openmpi -o "$PROGRAMS_BUILT/allreduce.openmpi" "$here/allreduce.c" "${pmix[@]}"
	mpicc.mpich -o "$PROGRAMS_BUILT/allreduce.mpich" "$here/allreduce.c"
	cp "$here/lists" "$PROGRAMS_BUILT"
	chmod -R a+rX "$PROGRAMS_BUILT"
}
