# The Debian package, built from the tarball.
load suite
load ../lab/runbook

setup_file() {
	unpack "$BATS_FILE_TMPDIR/source"
	quietly env -C "$BATS_FILE_TMPDIR/source" dpkg-buildpackage -us -uc
	rm -r "$BATS_FILE_TMPDIR/source"
	DEB=$(echo "$BATS_FILE_TMPDIR"/ib-check_*.deb)
	mkdir -p "$BATS_FILE_TMPDIR/last/source"
	git -C "$BATS_TEST_DIRNAME/../.." archive b7a6ff8 | tar -C "$BATS_FILE_TMPDIR/last/source" -x
	quietly env -C "$BATS_FILE_TMPDIR/last/source" DEB_BUILD_OPTIONS="noopt nostrip parallel=$(nproc)" dpkg-buildpackage -b -uc
	LAST_DEB=$(echo "$BATS_FILE_TMPDIR"/last/ib-check_*.deb)
	export DEB LAST_DEB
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
	has_idle_timer
	admin dpkg --no-triggers -r ib-check
	[[ -z $(leftovers) ]]
}

@test "the package does the main job once the example lines are added, also after an upgrade" {
	start_with_deb
	install_deb
	does_the_main_job
}

start_with_last_release() {
	start_bare_cluster
	DEB=$LAST_DEB install_deb
	add_lines
}

# upgrade_step NUMBER: of the runbook, on n1.
upgrade_step() {
	local commands
	commands=$(runbook "An upgrade" "$1") || return 99
	on n1 env -C "$LAB/home" bash -e -c "$commands"
}

@test "an upgrade from the last release keeps a running job steered, a drain standing and a pending job's exclusion" {
	local show='srun printenv OMPI_MCA_btl_openib_if_exclude' running pending reason
	start_with_last_release
	configure ResumeAfter=0
	does_the_main_job
	reason=$(reason_of n1)
	write_tree pcie-trained-down "$LAB/n2"
	rm "$LAB/n2/state/history"
	running=$(submit -w n3 --exclusive "$show; touch started; until [ -e go ]; do sleep 0.2; done; $show")
	await test -e "$LAB/home/started"
	pending=$(submit --ib-check=strict hostname)
	await prints n2 exclusions_of "$pending"

	prints "ib-check 0.2.0" admin ib-check --version
	cp "$DEB" "$LAB/home"
	put /etc/dpkg/dpkg.cfg.d/lab no-triggers
	upgrade_step 1
	prints "ib-check $VERSION" admin ib-check --version
	health n1 n2 n3
	prints n1 drained
	prints "$reason" reason_of n1
	prints n2 exclusions_of "$pending"
	none_held
	run -2 upgrade_step 2
	[[ $output == *"narrow: n1"*"Version $VERSION: 3 nodes"* && $output != *nchecked* ]]

	touch "$LAB/home/go"
	await_state COMPLETED "$running"
	prints 0 job RestartCnt "$running"
	prints "mlx4_0:2 mlx4_0:2" xargs < <(output_of "$running")
	await_state COMPLETED "$pending"
	printed "$pending" n3
	mend_link n1
	health n1; health n1
	prints "" drained
	run -1 logged 'damaged|set aside|cannot'
	upgrade_step 3
	await_state COMPLETED "$(submit -N3 'srun true')"
}

# upgrade_node NODE...: they alone get this release's programs and plugin.
upgrade_node() {
	local node
	admin dpkg-deb -x "$DEB" /run/new
	for node; do
		on "$node" mount --bind "/run/new$PROGRAMS" "$PROGRAMS"
		on "$node" mount --bind "/run/new$PLUGIN" "$PLUGIN"
	done
}

# is_moved_off FAULTY OTHER: a job on those two nodes starts once, and not on the faulty one.
is_moved_off() {
	local id third
	third=$(printf '%s\n' n{1..3} | grep -vxe "$1" -e "$2")
	write_tree narrow-link "$LAB/$1"
	rm "$LAB/$1/state/history"
	admin scontrol update "node=$third" state=drain reason=later
	id=$(submit -N2 'echo started; srun true')
	await prints 1 job RestartCnt "$id"
	admin scontrol update "node=$third" state=resume
	await_state COMPLETED "$id"
	prints "$1" drained
	prints 1 job RestartCnt "$id"
	prints 1 grep -cx started "$LAB/home/$id.out"
}

@test "while the last nodes have this release, a job is moved off one of them" {
	start_with_last_release
	upgrade_node n2 n3
	is_moved_off n2 n1
}

@test "while the last nodes have this release, a job is moved off a first node that has not" {
	start_with_last_release
	upgrade_node n2 n3
	is_moved_off n1 n2
}

@test "with the changelog's settings for any order, a job is moved off a later node of the last release" {
	start_with_last_release
	admin sed -i 's/^PrologFlags=Alloc/&,DeferBatch/' /etc/slurm/slurm.conf
	put /etc/slurm/plugstack.conf "optional $PLUGIN hold=0"
	admin scontrol reconfigure
	upgrade_node n1
	await is_checked_everywhere
	is_moved_off n2 n1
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
