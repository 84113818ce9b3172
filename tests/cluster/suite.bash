# shellcheck shell=bash
# Loaded by every file of the suite. Each test has a cluster of its own.
bats_require_minimum_version 1.7.0

# shellcheck source=tests/lab/cluster.bash
source "${BASH_SOURCE[0]%/*}/../lab/cluster.bash"

# The latest first, so that it is still there when a log is cut short.
describe_cluster() {
	grep -aH '^lab: slurmd ended' "$LAB"/n*/stderr
	admin timeout 5 squeue -t all -S -i -O JobID,State,Reason,NodeList,RestartCnt,Comment:200 | head -n 10
	admin timeout 5 sinfo -o '%N %T %E'
	admin ps -e -o pid,stat,etimes,args | grep -vE '[ /](cluster|slurmd|slurmctld|munged|ps) |syslog_sink'
	# shellcheck disable=SC2012
	ls -t "$LAB"/home/*.out 2>/dev/null | head -n 3 | xargs tail -n 12 "$LAB"/{syslog,ctld.log,n1/log}
}

# A worker that fails is hidden by design, so every test looks for one, unless it sets BREAKS_WORKER.
teardown() {
	local status=0
	[[ -n ${LAB:-} ]] || return 0
	[[ -n ${BREAKS_WORKER:-} ]] || ! logged 'gave up|crashed' || status=1
	! grep -E 'Sanitizer|runtime error' "$LAB"/n*/stderr || status=1
	if [[ -z ${BATS_TEST_COMPLETED:-} ]] || ((status)); then
		echo "${output:-}"
		describe_cluster || true
	fi
	stop_cluster
	return "$status"
}

NARROW='ib:narrow ibp66s0:1 is 1X SDR 2.5 Gb/s, expected 4X; fw 28.40.1000'
WEAK_PCIE='ib:pcie mlx5_0 has its PCIe link at 32 GT/s x8, expected 32 GT/s x16'
export NARROW WEAK_PCIE

# start_with_health CASE...: a cluster on which Slurm runs the health check often.
start_with_health() {
	CONF="HealthCheckProgram=$PROGRAMS/health"$'\nHealthCheckInterval=3\n'"${CONF:-}" start_cluster "$@"
	for node in "$LAB"/n*/; do await test -e "$node/run/loans-reviewed"; done
}

# Whether the job's output has a line that is just this.
printed() {
	grep -qxF "$2" "$LAB/home/$1.out" 2>/dev/null
}

# Makes the cluster's Prolog a script that runs this shell code, and then ours.
before_prolog() {
	put /etc/slurm/prolog '#!/bin/sh' 'PATH=/usr/bin' "$1" "exec $PROGRAMS/prolog"
	admin chmod +x /etc/slurm/prolog
}

# replace_program NAME CODE: puts a shell script in the place of one of ours.
replace_program() {
	BREAKS_WORKER=1
	put "$PROGRAMS/$1" '#!/bin/sh' "$2"
	admin chmod +x "$PROGRAMS/$1"
}

# Shell code that waits for the test to make a file.
until_file() {
	echo "until [ -e $LAB/home/$1 ]; do sleep 0.1; done"
}

none_held() {
	! admin squeue -h -t pending -o '%Q %r' | grep -E '^0 |[Hh]eld|BadConstraints'
}

slurm_is_at_least() {
	[[ $(printf '%s\n' "$1" "$(slurmd -V)" | sed 's/.* //' | sort -V | head -n 1) == "$1" ]]
}

exclusions_of() {
	admin scontrol show job "$1" | sed -n 's/.*ExcNodeList=//p'
}

admin_comment_of() {
	admin scontrol show job "$1" | sed -n 's/^ *AdminComment=//p' | sed 's/ *$//'
}

# Only the backfill scheduler starts a heterogeneous job, and it sleeps until something changes.
await_heterogeneous() {
	# shellcheck disable=SC2317
	nudged() { admin scontrol update partitionname=all state=up && prints "$@"; }
	await nudged "$1" job State "$2"
}
