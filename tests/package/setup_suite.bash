# shellcheck shell=bash
# Makes the tarball that most of the suite starts from, out of a tree that has litter in it.
setup_suite() {
	local built=${STAGE%/*}
	mkdir -p "$built/tests/lab/__pycache__"
	touch "$built/tests/lab/__pycache__/mktree.pyc" "$built/docs/users.md~" "$built/tests/unit/stale.o"
	make -s -C "$built" dist
	VERSION=$(sed -n 's/^VERSION = //p' "$built/Makefile")
	export VERSION TARBALL=$BATS_SUITE_TMPDIR/ib-check-$VERSION.tar.gz
	mv "$built/ib-check-$VERSION.tar.gz" "$TARBALL"
}
