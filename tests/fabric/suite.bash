# shellcheck shell=bash
# Loaded by the files that use the simulator. Each test has a subnet of its own, and some a cluster too.
bats_require_minimum_version 1.7.0

# shellcheck source=tests/lab/cluster.bash
source "${BASH_SOURCE[0]%/*}/../lab/cluster.bash"
# shellcheck source=tests/fabric/sim.bash
source "${BASH_SOURCE[0]%/*}/sim.bash"

setup() {
	ROOT=$BATS_TEST_TMPDIR/root CONFIG=$BATS_TEST_TMPDIR/ib-check.conf
	: >"$CONFIG"
}

teardown() {
	[[ -z ${LAB:-} || -n ${BATS_TEST_COMPLETED:-} ]] || tail -n 20 "$LAB/syslog"
	stop_sim
	stop_cluster
}

# The cases are this suite's own.
write_tree() {
	python3 "$LAB_TOOLS/mktree.py" "$SIM_TOOLS/cases.toml" "$1" "$2"
}

start_subnet() {
	start_sim "$@"
	start_sm
}

# sweep [ARGUMENT]...: from n2.
sweep() {
	at n2 "$IB_CHECK" fabric --config "$CONFIG" "$@"
}

# look HOST [OPTION]...: a check of the tree in $ROOT on that host, with a history.
look() {
	at "$1" "$IB_CHECK" --root "$ROOT" --config "$CONFIG" --state-dir "$BATS_TEST_TMPDIR/state" "${@:2}"
}

# later SECONDS COMMAND...: with the simulated hosts' clocks that far ahead.
later() {
	local ENTER=("${ENTER[@]}" unshare -T --boottime "$1")
	"${@:2}"
}

# is FILTER TEXT: whether jq makes just that of the last output.
is() {
	local got
	# shellcheck disable=SC2154 # bats sets it
	got=$(jq -r "$1" <<<"$output" | paste -sd ' ')
	[[ $got == "$2" ]] || { echo "$1 is \"$got\", expected \"$2\"" >&2 && return 1; }
}

# Has the simulator log each MAD from now on. The subnet manager is ended, as it sends some of its own.
count_mads() {
	signal_sm KILL
	tell "Verbose 1"
}

mads_sent() {
	tell "#"
	grep -c 'sim_read_pkt: replying' "$SIM/log" || true
}

# simulated: a program that runs another on a Slurm node as that node's host in the simulator.
write_simulated() {
	cat >"$BATS_TEST_TMPDIR/simulated" <<-END
		#!/bin/sh
		cd /run/tmp && SIM_HOST=\$SLURMD_NODENAME LD_PRELOAD=$SIM_PRELOAD exec "\${1:-$PROGRAMS/prolog}"
	END
	chmod +x "$BATS_TEST_TMPDIR/simulated"
}

# start_both "CASE..." SHAPE [SETTING]...: a cluster whose prologs, and the subnet, share a network namespace.
start_both() {
	local cases
	read -ra cases <<<"$1"
	write_simulated
	PROLOG=$BATS_TEST_TMPDIR/simulated start_cluster "${cases[@]}"
	ENTER=(nsenter -t "$(cat "$LAB/init.pid")" -n)
	start_sim "${@:2}"
	[[ -n ${NO_SM:-} ]] || start_sm
}

simulated_health() {
	on "$1" env -i SLURMD_NODENAME="$1" "$BATS_TEST_TMPDIR/simulated" "$PROGRAMS/health"
}

# From the login node, which the simulator takes for n1.
sweep_cluster() {
	admin env -C /run/tmp SIM_HOST=n1 LD_PRELOAD="$SIM_PRELOAD" ib-check fabric "$@"
}
