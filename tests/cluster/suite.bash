# shellcheck shell=bash
# Loaded by every file of the suite. Each test has a cluster of its own.
bats_require_minimum_version 1.7.0

# shellcheck source=tests/lab/cluster.bash
source "${BASH_SOURCE[0]%/*}/../lab/cluster.bash"

# A worker that fails is hidden by design, so every test looks for one, unless it sets BREAKS_WORKER.
teardown() {
	local status=0
	[[ -n ${LAB:-} ]] || return 0
	[[ -n ${BREAKS_WORKER:-} ]] || ! logged 'gave up|crashed' || status=1
	! grep -E 'Sanitizer|runtime error' "$LAB"/n*/stderr || status=1
	if [[ -z ${BATS_TEST_COMPLETED:-} ]] || ((status)); then
		echo "${output:-}"
		admin timeout 5 sinfo -N -o '%N %T %E' || true
		admin timeout 5 squeue -t all -O JobID,State,Reason,NodeList,RestartCnt,Comment:200 | head -n 20 || true
		tail -n 20 "$LAB/syslog" "$LAB"/home/*.out || true
	fi
	stop_cluster
	return "$status"
}
