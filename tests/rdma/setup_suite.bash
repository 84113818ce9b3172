# shellcheck shell=bash
# Boots the one guest that all tests share.

setup_suite() {
	local here=${BASH_SOURCE[0]%/*} pmix IFS=$' \t\n' # with --filter-tags, bats 1.8 leaves a comma in IFS
	export LAB=$BATS_SUITE_TMPDIR/lab
	mkdir -p "$LAB/programs"
	gcc -D_GNU_SOURCE -Wall -Werror -shared -fPIC -o "$LAB/programs/sick_verbs.so" "$here/sick_verbs.c" -libverbs
	read -ra pmix < <(pkg-config --cflags --libs pmix)
	mpicc.openmpi -o "$LAB/programs/allreduce" "$here/../mpi/allreduce.c" "${pmix[@]}"
	cp "$here/../lab/stuck_file.py" "$LAB/programs"
	"$here/lab" up
	# shellcheck disable=SC2016
	"$here/lab" run 'cp "$LAB"/programs/* /run/alice && chmod a+rx /run/alice/*'
}

teardown_suite() {
	"${BASH_SOURCE[0]%/*}/lab" down
}
