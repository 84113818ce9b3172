# shellcheck shell=bash
# Loaded by the files of the suite. As in the cluster suite, each test has a cluster of its own.

# shellcheck source=tests/cluster/suite.bash
source "${BASH_SOURCE[0]%/*}/../cluster/suite.bash"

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
