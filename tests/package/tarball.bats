# The tarball of `make dist`, built and installed as its user would. Unoptimised, which is quicker.
load suite

setup_file() {
	export SOURCE=$BATS_FILE_TMPDIR/source
	unpack "$SOURCE"
	cd "$SOURCE" || return
	git init -q
	git add -A

	# The default prefix. The lab gives each node a folder of its own only in /var and /run.
	quietly ./configure --localstatedir=/var runstatedir=/run CFLAGS=-O0
	quietly make
}

start_installed() {
	start_bare_cluster
	admin make -s -C "$SOURCE" install
}

@test "the tarball has the tests, the manual and the packaging, and no litter" {
	run -0 tar -tf "$TARBALL"
	for file in tests/package/tarball.bats docs/users.md CHANGELOG.md debian/source/format ib-check.spec COPYING; do
		grep -qxF "ib-check-$VERSION/$file" <<<"$output"
	done
	run -1 grep -E '__pycache__|/\.(libs|deps|dirstamp|git/)|(~|\.(o|lo|la|log|trs)|_test|/paths\.h)$' <<<"$output"
}

@test "git ignores all that a build in place makes" {
	run -0 git -C "$SOURCE" ls-files --others --exclude-standard
	[[ -z $output ]]
}

@test "configure names every missing package at once" {
	unpack "$BATS_TEST_TMPDIR/source"
	# shellcheck disable=SC2016
	run -1 unshare -m sh -c 'mount -t tmpfs none /usr/include/slurm && mount -t tmpfs none /usr/include/json-c &&
		cd "$1" && ./configure --quiet' sh "$BATS_TEST_TMPDIR/source"
	[[ $output == *libslurm-dev*slurm-devel*libjson-c-dev*json-c-devel* && $output != *libibverbs-dev* ]]
}

@test "the tarball does the main job" {
	start_installed
	add_lines /usr/local/share/doc/ib-check/examples
	does_the_main_job
}

@test "make install enables nothing, and make uninstall then leaves nothing" {
	start_installed
	admin scontrol reconfigure
	is_inert
	admin make -s -C "$SOURCE" uninstall
	[[ -z $(leftovers) ]]
}

@test "make uninstall with the lines in place breaks no job" {
	start_installed
	add_lines /usr/local/share/doc/ib-check/examples
	admin make -s -C "$SOURCE" uninstall
	is_inert
}
