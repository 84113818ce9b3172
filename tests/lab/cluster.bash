# shellcheck shell=bash
# The words in which tests and the demo speak of a cluster. STAGE names the installation; see `cluster`.

# shellcheck source=tests/lab/nodes.bash
source "${BASH_SOURCE[0]%/*}/nodes.bash"

PROGRAMS=/usr/libexec/ib-check
PLUGIN=/usr/lib/slurm/spank_ib_check.so
JAMMED=/sys/class/infiniband/mlx5_0/ports/1/state

# start_cluster CASE...: one node for each case, set up as the README says. "CASE*3" stands for three.
# FLAGS replaces the PrologFlags, PLUGIN_ARGS goes to the plugin, and CONF adds lines to slurm.conf.
start_cluster() {
	local count=0 each flags=${FLAGS-Alloc}
	LAB=$(mktemp -d /tmp/ib-check-lab.XXXXXX)
	export LAB
	for each in "$@"; do
		[[ $each == *\** ]] || each+="*1"
		write_tree "${each%\**}" "$LAB/n$((++count))"
		for _ in $(seq 2 "${each#*\*}"); do
			cp -a "$LAB/n$count" "$LAB/n$((count + 1))"
			((++count))
		done
	done
	SPANK=${SPANK-optional $PLUGIN ${PLUGIN_ARGS:-}} \
		CONF="Prolog=${PROLOG:-$PROGRAMS/prolog}"$'\n'"${flags:+PrologFlags=$flags}"$'\n'"${CONF:-}" \
		"$LAB_TOOLS/cluster" up "$count"
}

stop_cluster() {
	[[ -z ${LAB:-} ]] || "$LAB_TOOLS/cluster" down
}

admin() {
	"$LAB_TOOLS/cluster" run "$@"
}

# A job that hangs must fail its test, not the whole suite.
user() {
	"$LAB_TOOLS/cluster" user timeout -k 5 "${PATIENCE:-90}" "$@"
}

on() {
	"$LAB_TOOLS/cluster" on "$@"
}

# put FILE LINE...: writes a file inside the cluster.
put() {
	# shellcheck disable=SC2016
	printf '%s\n' "${@:2}" | admin sh -c 'mkdir -p "${1%/*}" && cat >"$1.new" && mv "$1.new" "$1"' sh "$1"
}

configure() {
	put /etc/slurm/ib-check.conf "$@"
}

# health NODE...: one health check on each, at once, with the environment that slurmd gives it.
health() {
	local node pids=()
	for node in "$@"; do
		on "$node" env -i SLURMD_NODENAME="$node" "$PROGRAMS/health" &
		pids+=($!)
	done
	wait "${pids[@]}"
}

# health_after SECONDS NODE...: the same, with their clocks that far ahead.
health_after() {
	local node pids=()
	for node in "${@:2}"; do
		on "$node" "$LAB_TOOLS/later" "$1" env -i SLURMD_NODENAME="$node" "$PROGRAMS/health" &
		pids+=($!)
	done
	wait "${pids[@]}"
}

# bounce NODE [COUNT]: its link was lost and is back, for the COUNTth time.
bounce() {
	set_port "$LAB/$1" mlx5_0:1 "counters/link_downed=${2:-1}"
}

# lose_link NODE [PORT], mend_link NODE [PORT]
lose_link() {
	set_port "$LAB/$1" "${2:-mlx5_0:1}" "phys_state=2: Polling" "state=1: DOWN"
}

mend_link() {
	set_port "$LAB/$1" "${2:-mlx5_0:1}" "rate=400 Gb/sec (4X NDR)" "phys_state=5: LinkUp" "state=4: ACTIVE"
}

# jam_port NODE: reads of its port's state block as a sick adapter's do, until free_port NODE.
jam_port() {
	on "$1" setsid -f "$LAB_TOOLS/stuck_file.py" "$JAMMED" "$LAB/$1/jammer" >/dev/null 2>&1 3>&- 4>&-
	await test -s "$LAB/$1/jammer"
}

free_port() {
	admin kill "$(cat "$LAB/$1/jammer")"
	on "$1" umount -l "$JAMMED"
}

# submit [OPTION]... SCRIPT: prints the job's id. Its output goes to $LAB/home/ID.out.
submit() {
	user sbatch --parsable --open-mode=append -o %j.out "${@:1:$#-1}" --wrap "${*: -1}"
}

# job FIELD ID: one of squeue's long fields, such as State, NodeList, RestartCnt or Comment.
job() (
	set -o pipefail
	admin squeue -h -t all -j "$2" -O "$1:2000" | sed 's/ *$//' | sort -u
)

await_state() {
	await prints "$1" job State "$2"
}

output_of() {
	cat "$LAB/home/$1.out"
}

# The drained nodes, on one line.
drained() (
	set -o pipefail
	admin sinfo -h -N -t drain -o %N | sort -Vu | xargs
)

# idle_nodes_are COUNT: whether Slurm can give a job any of the nodes, of which there are that many.
idle_nodes_are() {
	prints "$1 idle" admin sinfo -h -o '%D %t'
}

reason_of() {
	admin sinfo -h -n "$1" -o %E
}

# logged PATTERN: whether a line of the system log has it.
logged() {
	grep -qE "$1" "$LAB/syslog"
}

# How many calls the controller has had of the kinds that ib-check makes. sinfo and squeue make them too.
controller_calls() {
	admin sdiag | awk '/REQUEST_(NODE_INFO|JOB_INFO|BUILD_INFO|UPDATE_|JOB_REQUEUE|PARTITION_INFO)/ {
		sub(/.*count:/, ""); calls += $1 } END { print calls + 0 }'
}

# calls_of REQUEST: how many of that kind, such as NODE_INFO, the controller has had.
calls_of() {
	admin sdiag | awk -v kind="REQUEST_$1" '$1 == kind { sub(/.*count:/, ""); calls = $1 } END { print calls + 0 }'
}

# processes PGREP-OPTION...: how many such are alive in the cluster.
processes() {
	admin pgrep -c "$@" || (($? == 1))
}

workers() {
	processes -f "^$PROGRAMS/"
}
