# shellcheck shell=bash
# Loaded by every file of the suite. ib-check is installed only inside a cluster, whose /usr, /etc and /var are its own.

# shellcheck source=tests/cluster/suite.bash
source "${BASH_SOURCE[0]%/*}/../cluster/suite.bash"

EXAMPLES=/usr/share/doc/ib-check/examples

# Such as 22.05.
slurm_release() {
	slurmd -V | grep -oE '[0-9]+\.[0-9]+' | head -n 1
}

# quietly COMMAND...: shows only the end of a build's output, and only if it fails.
quietly() {
	"$@" >"$BATS_FILE_TMPDIR/log" 2>&1 || { tail -n 30 "$BATS_FILE_TMPDIR/log" && return 1; }
}

# unpack DIR: makes DIR the tarball's top folder.
unpack() {
	mkdir -p "$1"
	tar -C "$1" -xf "$TARBALL" --strip-components=1
}

# A cluster that has never heard of ib-check. n2 and n3 have a phantom port.
start_bare_cluster() {
	LAB=$(mktemp -d /tmp/ib-check-lab.XXXXXX)
	export LAB
	write_tree one-rail "$LAB/n1"
	write_tree phantom-port "$LAB/n2"
	write_tree phantom-port "$LAB/n3"
	STAGE='' "$LAB_TOOLS/cluster" up 3
}

is_checked_everywhere() {
	user srun -N3 true && [[ -e $LAB/n1/run/record && -e $LAB/n2/run/record && -e $LAB/n3/run/record ]]
}

# add_lines [EXAMPLES]: appends the installed examples to Slurm's files. The plugin comes second, so that a record
# shows that a slurmd has taken up the new slurm.conf.
# shellcheck disable=SC2016
add_lines() {
	admin sh -c 'cat "$1/slurm.conf" >>/etc/slurm/slurm.conf' sh "${1:-$EXAMPLES}"
	admin scontrol reconfigure
	await is_checked_everywhere
	admin sh -c 'cat "$1/plugstack.conf" >>/etc/slurm/plugstack.conf' sh "${1:-$EXAMPLES}"
}

narrow_n1() {
	set_port "$LAB/n1" mlx5_0:1 "rate=2.5 Gb/sec (1X SDR)"
}

# What ib-check is for: a job leaves a node with a narrow link, which is drained, and is steered around phantom ports.
does_the_main_job() {
	local id
	await idle_nodes_are 3
	narrow_n1
	id=$(submit -N2 'srun printenv OMPI_MCA_btl_openib_if_exclude')
	await_state COMPLETED "$id"
	[[ $(drained) == n1 && $(reason_of n1) == "ib:narrow mlx5_0:1 is 1X SDR "* ]]
	[[ $(job NodeList "$id") == "n[2-3]" && $(output_of "$id" | grep -cx mlx4_0:2) == 2 ]]
}

# Jobs run on every node, even one with a narrow link, and are not steered.
is_inert() {
	local id
	narrow_n1
	id=$(submit -N3 'srun env')
	await_state COMPLETED "$id"
	[[ -z $(drained) && $(output_of "$id") != *OMPI_MCA_btl* ]]
}

# What is left in /usr and /etc that has our name.
leftovers() {
	admin find /run/overlay/{usr,etc}/upper -ipath '*ib[-_]check*' ! -type c -printf '%P\n' | sort | xargs
}

# The units for `verify` are where systemd looks, and nothing starts them.
has_idle_timer() {
	admin test -f /lib/systemd/system/ib-check-verify.timer
	admin grep -qx 'ExecStart=/usr/bin/ib-check verify' /lib/systemd/system/ib-check-verify.service
	prints "" admin find /etc -name 'ib-check-verify*'
}
