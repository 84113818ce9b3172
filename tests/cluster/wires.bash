# shellcheck shell=bash
# Imaginary cables between the lab's nodes, for the tests that send traffic. See wired_verbs.c.

setup_file() {
	gcc -D_GNU_SOURCE -shared -fPIC -o "$BATS_FILE_TMPDIR/fake.so" "${BASH_SOURCE[0]%/*}/../mpi/fakeverbs.c"
	gcc -D_GNU_SOURCE -Wall -Werror -shared -fPIC -o "$BATS_FILE_TMPDIR/wired.so" "${BASH_SOURCE[0]%/*}/wired_verbs.c"
}

# start_wired CASE...: start_cluster, with the command `ib-wired`, which is ib-check on those cables.
start_wired() {
	start_cluster "$@"
	install -d -m 777 "$LAB/wires"
	install -m 666 /dev/null "$LAB/wires/log"
	install -m 755 "$BATS_FILE_TMPDIR"/{wired,fake}.so "$LAB/wires"
	put /usr/bin/ib-wired '#!/bin/sh' "export WIRES=$LAB/wires ASAN_OPTIONS=detect_leaks=0" \
		"LD_PRELOAD='${PRELOAD:-} $LAB/wires/wired.so $LAB/wires/fake.so' exec ib-check \"\$@\""
	admin chmod +x /usr/bin/ib-wired
}

# wire KBITS NODE...: 20000 is the full rate, and 0 cuts the cables.
wire() {
	local node
	for node in "${@:2}"; do echo "$1" >"$LAB/wires/$node"; done
}

# connected FIELD: the values that the connections had, such as their `class`.
connected() {
	grep -oP " $1=\K\S+" "$LAB/wires/log" | sort -u | xargs
}

connected_nodes() {
	cut -d' ' -f1 "$LAB/wires/log" | sort -uV | xargs
}

nothing_left() {
	prints "" admin squeue -h && prints 0 processes -x 'ib-check|srun'
}

await_traffic() {
	await test -s "$LAB/wires/log"
}

# hold NODE SUMMARY: a drain of ours, which a health check would lift.
hold() {
	admin scontrol update "NodeName=$1" State=DRAIN "Reason=$2 [ib-check]"
}
