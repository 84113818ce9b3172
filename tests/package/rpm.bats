# The RPM, built from the tarball. Debian's rpm knows of no installed package, hence --nodeps.
load suite

setup_file() {
	quietly rpmbuild --define "_topdir $BATS_FILE_TMPDIR" --nodeps -ta "$TARBALL"
	RPM=$(echo "$BATS_FILE_TMPDIR"/RPMS/*/ib-check-"$VERSION"-*.rpm)
	export RPM
}

manage() {
	admin rpm --dbpath /var/lib/rpm --nodeps "$@"
}

@test "the RPM names and requires its Slurm release, and offers no private library" {
	release=$(slurm_release)
	[[ $(rpm -qp --qf '%{RELEASE}' "$RPM") == "1.slurm$release"* ]]
	rpm -qp --requires "$RPM" | grep -xF "(slurm >= $release with slurm < $release.99)"
	run -0 rpm -qp --provides --requires "$RPM"
	[[ $output != *spank_ib_check* ]]
}

@test "installing the RPM enables nothing, and removing it then leaves nothing" {
	start_bare_cluster
	manage -i "$RPM"
	admin scontrol reconfigure
	is_inert
	has_idle_timer
	manage -e ib-check
	[[ -z $(leftovers) ]]
}

@test "the RPM does the main job, also after it has replaced itself" {
	start_bare_cluster
	manage -i "$RPM"
	add_lines
	manage --reinstall "$RPM"
	does_the_main_job
}

@test "removing the RPM with its lines in place breaks no job" {
	start_bare_cluster
	manage -i "$RPM"
	add_lines
	manage -e ib-check
	is_inert
}

# A second build would be slow, so this reads the spec as rpmbuild does.
@test "with --with-slurm, the RPM is built against that Slurm, is named for it, and needs no package of it" {
	local slurm=$BATS_TEST_TMPDIR/slurm
	mkdir -p "$slurm/include/slurm"
	echo '#define SLURM_VERSION_NUMBER 0x190b02' >"$slurm/include/slurm/slurm.h"
	tar -C "$BATS_TEST_TMPDIR" -xf "$TARBALL" --strip-components=1 "ib-check-$VERSION/ib-check.spec"
	for value in "--with-slurm=$slurm" "$slurm"; do
		run -0 rpmspec -P --define "_with_slurm $value" "$BATS_TEST_TMPDIR/ib-check.spec"
		[[ $output == *" 1.slurm25.11"*"runstatedir=/run --with-slurm=$slurm"$'\n'* ]]
		run -1 grep 'Requires:.*slurm' <<<"$output"
	done
}
