# shellcheck shell=bash
# A subnet simulated by ibsim and managed by the real opensm, for the tests and the benchmark. Needs root.
# It runs in a network namespace of its own, or in the one that the command in the array ENTER leads to.

# shellcheck source=tests/lab/nodes.bash
source "${BASH_SOURCE[0]%/*}/../lab/nodes.bash"

SIM_TOOLS=$(readlink -f "${BASH_SOURCE[0]%/*}")
SIM_PRELOAD=$(echo /usr/lib/*/umad2sim/libumad2sim.so)

# start_sim SHAPE [SETTING]...: see mknet.py. No subnet manager runs yet.
start_sim() {
	local alone=()
	SIM=$(mktemp -d /tmp/ib-check-sim.XXXXXX)
	chmod 755 "$SIM"
	python3 "$SIM_TOOLS/mknet.py" "$@" >"$SIM/net"
	mkfifo "$SIM/console"
	[[ -v ENTER ]] || alone=(unshare -n)
	# The test runner waits for all who hold its descriptors 3 and 4.
	"${ENTER[@]}" "${alone[@]}" ibsim -N 12000 -S 400 -P 40000 -s "$SIM/net" <>"$SIM/console" >"$SIM/log" 2>&1 3>&- 4>&- &
	SIM_PID=$!
	disown
	await grep -qs 'simulator ready' "$SIM/log"
	[[ -v ENTER ]] || ENTER=(nsenter -t "$SIM_PID" -n)
}

# Starts opensm on n1, and waits until it has brought the subnet up. It sweeps only that once, so that it mends
# nothing behind the back of a test.
start_sm() {
	rm -f "$SIM/sm.log"
	printf '%s\n' "sweep_interval 0" "sweep_on_trap FALSE" >"$SIM/sm.conf"
	# shellcheck disable=SC2016
	at n1 -- sh -c 'echo $$ >sm.pid && exec env OSM_CACHE_DIR="$PWD" OSM_TMP_DIR="$PWD" LD_PRELOAD="$0" \
		opensm -F sm.conf -f "$PWD/sm.log" -d2' "$SIM_PRELOAD" </dev/null >"$SIM/sm.out" 2>&1 3>&- 4>&- &
	disown
	await grep -qs 'SUBNET UP' "$SIM/sm.log"
}

# signal_sm SIGNAL
signal_sm() {
	"${ENTER[@]}" sh -c "kill -$1 $(cat "$SIM/sm.pid")"
	[[ $1 != KILL ]] || rm "$SIM/sm.pid"
}

stop_sim() {
	[[ -n ${SIM:-} ]] || return 0
	[[ ! -e $SIM/sm.pid ]] || signal_sm KILL || true
	kill -KILL "$SIM_PID" || true
	rm -rf "$SIM"
	unset SIM ENTER
}

# at HOST [--] COMMAND...: runs a program as if on that host. After "--" it must load the preload itself.
at() {
	local host=$1 preload=$SIM_PRELOAD
	shift
	[[ $1 != -- ]] || { preload= && shift; }
	"${ENTER[@]}" env -C "$SIM" SIM_HOST="$host" LD_PRELOAD="$preload" "$@"
}

# tell COMMAND: gives the simulator's console a command, and waits until it is carried out.
tell() {
	local mark=mark$RANDOM$RANDOM
	printf '%s\nDump "%s"\n' "$1" "$mark" >"$SIM/console"
	await grep -q "$mark" "$SIM/log"
}

# set_counter NODE PORT NAME=VALUE
set_counter() {
	tell "PerformanceSet \"$1\"[$2] PortCounters.$3"
}
