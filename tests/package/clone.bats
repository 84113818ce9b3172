# A clone, built in a folder of its own with every directory moved, and installed through DESTDIR.
load suite

setup_file() {
	local origin=$BATS_FILE_TMPDIR/origin.git
	export BUILT=$BATS_FILE_TMPDIR/built DEST=$BATS_FILE_TMPDIR/dest

	# What a commit of the working tree would hold, so that changes are tested before they are committed.
	git init -q --bare "$origin"
	cd "$BATS_TEST_DIRNAME/../.." || return
	git --git-dir="$origin" --work-tree=. add -A
	git --git-dir="$origin" --work-tree=. -c user.name=test -c user.email=test@example.org commit -qm Test
	git clone -q "file://$origin" "$BATS_FILE_TMPDIR/clone"

	quietly autoreconf -fi "$BATS_FILE_TMPDIR/clone"
	mkdir "$BUILT"
	cd "$BUILT" || return
	quietly ../clone/configure --prefix=/usr/site --bindir=/usr/site/commands --libdir=/usr/site/lib64 \
		--libexecdir=/usr/site/helpers --mandir=/usr/site/manual --docdir=/usr/site/pages \
		--sysconfdir=/etc/site --localstatedir=/var runstatedir=/run CFLAGS=-O0
	quietly make install DESTDIR="$DEST"
}

start_installed() {
	start_bare_cluster
	admin cp -R "$DEST/usr/site" /usr
	admin mount -t tmpfs hidden "$BATS_FILE_TMPDIR"
}

@test "make install puts each file where it was told, and none outside the prefix" {
	cd "$DEST/usr/site"
	ls commands/ib-check lib64/slurm/spank_ib_check.so \
		helpers/ib-check/{prolog,health,worker} manual/{man1/ib-check.1,man5/ib-check.conf.5,man8/spank_ib_check.8} \
		pages/{README.md,CHANGELOG.md,docs/rolling-out.md,docs/fabric.svg,examples/ib-check.conf}
	[[ -z $(find "$DEST" -mindepth 2 ! -path "$DEST/usr/site*") && $(ls "$DEST") == usr && ! -e /usr/site ]]
}

@test "the installed manual and examples have the real paths" {
	cd "$DEST/usr/site"
	grep -xF /etc/site/slurm/ib-check.conf <(sed 's/^\.I //' manual/man5/ib-check.conf.5)
	grep -xF Prolog=/usr/site/helpers/ib-check/prolog manual/man8/spank_ib_check.8
	run -1 grep -rE "@[a-zA-Z]+@|\\$\{[a-z_]*(prefix|dir)\}|$DEST" manual pages/examples
	mandoc -T lint -W warning manual/man5/* manual/man8/*
}

@test "autoreconf and a build elsewhere leave nothing in the clone for git to report" {
	[[ -z $(git -C "$BATS_FILE_TMPDIR/clone" status --porcelain) ]]
}

@test "the clone does the main job, with its build out of reach" {
	start_installed
	add_lines /usr/site/pages/examples
	does_the_main_job
}

@test "the command reads its config from sysconfdir" {
	start_installed
	on n1 /usr/site/commands/ib-check
	put /etc/site/slurm/ib-check.conf Ports=2
	run -2 on n1 /usr/site/commands/ib-check
}

@test "make uninstall leaves no file and no folder of ours under DESTDIR" {
	cp -a "$DEST" "$BATS_TEST_TMPDIR/dest"
	make -s -C "$BUILT" uninstall DESTDIR="$BATS_TEST_TMPDIR/dest"
	cd "$BATS_TEST_TMPDIR/dest"
	[[ -z $(find . ! -type d -o -name '*ib-check*' -o -name pages) ]]
}
