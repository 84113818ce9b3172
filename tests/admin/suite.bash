# shellcheck shell=bash
# Loaded by the files of the suite. As in the cluster suite, each test has a cluster of its own.

# shellcheck source=tests/cluster/suite.bash
source "${BASH_SOURCE[0]%/*}/../cluster/suite.bash"
# shellcheck source=tests/lab/accounting.bash
source "${BASH_SOURCE[0]%/*}/../lab/accounting.bash"
# shellcheck source=tests/lab/write_notes.bash
source "${BASH_SOURCE[0]%/*}/../lab/write_notes.bash"

TOP=$(readlink -f "${BASH_SOURCE[0]%/*}/../..")
export TOP

# start_whole CASE...: a cluster that has the health check too, with an interval that no test outlasts.
start_whole() {
	CONF="HealthCheckProgram=${HEALTH:-$PROGRAMS/health}"$'\nHealthCheckInterval=3600\n'"${CONF:-}" start_cluster "$@"
}

# append FILE LINE...: adds to a file inside the cluster.
append() {
	printf '%s\n' "${@:2}" | admin tee -a "$1" >/dev/null
}

controller_is_gone() {
	[[ $(admin ss -Hltn) != *:6817* ]]
}

# The id is that inside the cluster's own namespace.
stop_controller() {
	append /etc/slurm/slurm.conf MessageTimeout=2
	admin sh -c "kill $(admin cat /run/ctld.pid)"
	await controller_is_gone
}

# drain NODES REASON
drain() {
	admin scontrol update NodeName="$1" State=DRAIN Reason="$2"
}

# gives JSON FILTER: whether jq's filter makes just that of the last output.
gives() {
	diff <(echo "$1") <(jq -c "$2" <<<"$output")
}

# in_manual FILTER: whether docs/status.md or the man page names every member of the objects that the filter picks.
in_manual() {
	local member members
	members=$(jq -er "$1 | keys[]" <<<"$output")
	for member in $members; do
		cat "$TOP/docs/status.md" "$TOP/man/ib-check.1.in" | grep -qw -- "$member" || { echo "no $member" && return 1; }
	done
}

# coloured COMMAND-LINE: runs a user's command on a terminal.
coloured() {
	user env TERM=xterm script -qec "$1" /dev/null </dev/null
}

# Slurm's clock has whole seconds.
next_second() {
	await bash -c "((EPOCHSECONDS > $EPOCHSECONDS))"
}
