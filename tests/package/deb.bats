# The Debian package, built from the tarball.
load suite

setup_file() {
	unpack "$BATS_FILE_TMPDIR/source"
	quietly env -C "$BATS_FILE_TMPDIR/source" dpkg-buildpackage -us -uc
	rm -r "$BATS_FILE_TMPDIR/source"
	DEB=$(echo "$BATS_FILE_TMPDIR"/ib-check_*.deb)
	export DEB
}

# Images for containers tell dpkg to leave documentation out.
install_deb() {
	admin dpkg --no-triggers --path-include='*' -i "$DEB"
}

start_with_deb() {
	start_bare_cluster
	install_deb
	add_lines
}

@test "lintian finds nothing wrong with the source or the package" {
	lintian --allow-root --fail-on error,warning "$BATS_FILE_TMPDIR"/*.changes
}

@test "the package names its Slurm release, and cannot be installed beside another" {
	[[ $(dpkg-deb -f "$DEB" Version) == "$VERSION+slurm$(slurm_release)" ]]
	start_bare_cluster
	for other in 21.08.8-1 99.05.0-1; do
		admin sed -i "/^Package: slurm-wlm-basic-plugins$/,/^$/s/^Version: .*/Version: $other/" /var/lib/dpkg/status
		run ! install_deb
		[[ $output == *"depends on slurm-wlm-basic-plugins"* ]]
	done
}

@test "installing the package enables nothing, and removing it then leaves nothing" {
	start_bare_cluster
	install_deb
	admin scontrol reconfigure
	is_inert
	run -1 logged ib-check
	admin dpkg --no-triggers -r ib-check
	[[ -z $(leftovers) ]]
}

@test "the package does the main job once the example lines are added, also after an upgrade" {
	start_with_deb
	install_deb
	does_the_main_job
}

@test "doctor misses the lines after an installation, and is content with the examples" {
	start_bare_cluster
	install_deb
	run -2 on n1 ib-check doctor
	add_lines
	on n1 ib-check doctor
}

@test "removing the package with its lines in place breaks no running, queued or new job" {
	start_with_deb
	running=$(submit -N3 'touch started; until [ -e go ]; do sleep 0.2; done; srun true')
	queued=$(submit --hold --ib-check=strict 'srun true')
	await test -e "$LAB/home/started"
	admin dpkg --no-triggers -r ib-check
	touch "$LAB/home/go"
	admin scontrol release "$queued"
	await_state COMPLETED "$running"
	await_state COMPLETED "$queued"
	is_inert
}

@test "the prolog is never missing while the package is removed" {
	start_with_deb
	admin sed -i "1a test -x $PROGRAMS/prolog || exit 1" /var/lib/dpkg/info/ib-check.postrm
	admin dpkg --no-triggers -r ib-check
}

@test "a purge keeps the stand-in for as long as Slurm's files name the prolog" {
	start_with_deb
	admin dpkg --no-triggers -P ib-check
	is_inert

	admin sed -i "s/^Prolog=/#&/" /etc/slurm/slurm.conf
	admin mkdir /etc/slurm/prolog.d
	admin ln -s "$PROGRAMS/prolog" /etc/slurm/prolog.d/50-rdma
	install_deb
	admin dpkg --no-triggers -P ib-check
	admin /etc/slurm/prolog.d/50-rdma

	admin rm -r /etc/slurm/prolog.d
	install_deb
	admin dpkg --no-triggers -P ib-check
	[[ -z $(leftovers) && -z $(admin dpkg-divert --list '*ib-check*') ]]
}

@test "a node that has run the prolog keeps a stand-in, wherever the call is made" {
	start_with_deb
	admin sed -i "/^Prolog=/d" /etc/slurm/slurm.conf
	on n1 dpkg --no-triggers -r ib-check
	on n1 "$PROGRAMS/prolog"
	on n1 dpkg --no-triggers -P ib-check
	[[ -z $(leftovers) && -z $(ls -A "$LAB/n1/state") ]]
}

@test "the package installed again after a removal does the main job" {
	start_with_deb
	admin dpkg --no-triggers -r ib-check
	install_deb
	does_the_main_job
}
