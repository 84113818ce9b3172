# ib-check capture, and --root on what it writes.
load suite

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir unpacked temporary
	export TMPDIR=$PWD/temporary
}

teardown() {
	chmod -R u+rwX "$BATS_TEST_TMPDIR"
}

# judgement COMMAND...: the JSON, without what a capture replaces.
judgement() {
	{ "$@" --json || true; } | jq -e 'del(.. | .node?, .guid?, .subnet?, .switch?)'
}

# round_trip [OPTION]...: captures the node, and holds the archive and the unpacked folder to its verdict.
round_trip() {
	ib_check capture node.tar "$@"
	tar -xf node.tar -C unpacked
	judgement ib_check "$@" >live.json
	judgement "$IB_CHECK" --root node.tar | diff live.json -
	judgement "$IB_CHECK" --root unpacked | diff live.json -
}

found() {
	prints "$1" jq -r '[.verdict, .findings[].code] | join(" ")' live.json
}

# device_file DEVICE FILE
device_file() {
	echo "$ROOT/sys/class/infiniband/$1/$2"
}

@test "the capture of every case is judged as the node was, and has none of its identifiers" {
	python3 "$LAB_TOOLS/check_captures.py" "$IB_CHECK" "$LAB_TOOLS/cases.toml"
}

@test "a capture holds the files that the check opens, and no others" {
	node nvlink-management-and-storage
	ib_check capture node.tar
	tar -xf node.tar -C unpacked
	ASAN_OPTIONS=detect_leaks=0 strace -ffqq -y -e trace=read -o trace "$IB_CHECK" --json --root "$ROOT" --config "$CONFIG"
	cat trace.* | grep -oP "^read\(\d+<$(realpath "$ROOT")/\K[^>]*" | sort -u >opened
	(($(wc -l <opened) > 100))
	(cd unpacked && grep -rLx 'ib-check: not read' sys dev || true) | sort | diff opened -
}

@test "a capture has the partition keys, and one from before they were read opens without them" {
	node one-rail
	echo 0x8031 >"$(device_file mlx5_0 ports/1/pkeys/1)"
	round_trip
	prints 0xffff,0x8031 jq -r '.ports[0].pkeys' live.json
	find unpacked -name pkeys -prune -exec rm -r {} +
	judgement "$IB_CHECK" --root unpacked | diff <(jq '.ports[0].pkeys = null' live.json) -
}

@test "capture changes nothing, and --root changes no capture and leaves nothing behind" {
	node eight-rails
	ib_check --state-dir state
	rm state/probe.lock
	write_tree rail-lost-its-cable "$ROOT"
	state() { find "$@" -printf '%p %s %C@\n' | sort; }
	before=$(state "$ROOT" "$CONFIG" state)
	ib_check capture node.tar --state-dir state
	prints "$before" state "$ROOT" "$CONFIG" state

	tar -xf node.tar -C unpacked
	before=$(state unpacked)
	run -2 "$IB_CHECK" --root unpacked
	prints "$before" state unpacked
	run -2 "$IB_CHECK" --root node.tar
	"$IB_CHECK" --root node.tar --json | true
	rmdir temporary
}

@test "a hung adapter hangs in the capture too, which has the other adapters and only plain files" {
	node eight-rails
	echo Timeout=2s >"$CONFIG"
	hang_port "$ROOT" mlx5_2:1
	round_trip
	found "unknown hung"
	prints 7 jq '[.ports[] | select(.state == "ACTIVE")] | length' live.json
	run -1 grep -v '^[-dl]' < <(tar -tvf node.tar)
}

@test "behind a probe that is stuck, capture starts no other, and the node is hung in the capture too" {
	node one-rail
	echo Timeout=1s >"$CONFIG"
	hang_port "$ROOT" "$(field '.ports[0].name')"
	run -3 ib_check --state-dir state
	sed -i "/^stuck/s/pid=[0-9]*/pid=$$/" state/history
	exec {lock}<state/probe.lock
	flock "$lock"
	round_trip --state-dir state
	exec {lock}<&-
	found "unknown hung"
	rmdir unpacked/sys
}

@test "what a user may not read cannot be read in the capture, even by root" {
	node eight-rails
	ib_check() { unshare --user "$IB_CHECK" --root "$ROOT" --config "$CONFIG" "$@"; } # which drops root's rights
	chmod 000 "$(device_file mlx5_1 ports/1/state)" "$(device_file mlx5_2 ports/1)"
	chmod 100 "$ROOT/sys/class/infiniband_verbs"
	round_trip
	found "unknown unreadable unreadable"
	grep -qx 'ib-check: error 13, Permission denied' unpacked/sys/class/infiniband/mlx5_1/ports/1/state
	chmod 100 "$(device_file mlx5_3 ports)"
	round_trip
	grep -q 'cannot list the ports of .*mlx5_3.*Permission denied' live.json
}

@test "a capture keeps the node's clock, so its history ages no further and sees no reboot" {
	node one-rail
	port=$(field '.ports[0].name')
	ib_check --state-dir state
	set_port "$ROOT" "$port" counters/link_downed=3
	round_trip --state-dir state
	found "fail flap"
	run -1 grep -rF "$(</proc/sys/kernel/random/boot_id)" unpacked
}

@test "a capture has the config's lines for its node alone, and options take their place" {
	node one-rail
	printf '%s\n' '# ask jo@secret.example' 'NodeName=secret[1-9] Ports=8' 'Metrics=/secret/ib.prom' \
		"nodename = n1,secret0 ports=1 \\" ' Rate="800" Exclude=a, b' >"$CONFIG"
	round_trip
	found "fail slow"
	run -1 grep -a secret node.tar
	run -0 "$IB_CHECK" --root node.tar --config /dev/null --node other
	[[ $output == *"other: ok"* ]]
}

@test "no name, GUID, serial number or address survives, and equal ones stay equal" {
	node eight-rails
	for rail in 0 1 2; do
		echo "b83f:d203:00e6:91c$rail" >"$(device_file "mlx5_$rail" node_guid)"
		set_port "$ROOT" "mlx5_$rail:1" "gids/0=fec0:0000:dead:bee$((rail / 2)):b83f:d203:00e6:91c$rail"
		printf '\x82\x06\0secret\x90\x20\0PN\x04MCX7SN\x0aMT22SECREtV3\x09secret-id\x91\x09\0YA\x06secret\x78' \
			>"$(device_file "mlx5_$rail" device/vpd)"
	done
	mkdir -p "$(device_file mlx5_3 ports/1/gid_attrs/ndevs)"
	set_port "$ROOT" mlx5_3:1 link_layer=Ethernet gids/0=fe80:0000:0000:0000:ba3f:d2ff:fee6:91c4 \
		gids/1=0000:0000:0000:0000:0000:ffff:0a2a:6307 gid_attrs/ndevs/0=enxb83fd2e691c4 gid_attrs/ndevs/1=enxb83fd2e691c4
	ln -s "$(realpath "$(device_file mlx5_4 .)")" "$ROOT/sys/class/infiniband/ibxb83fd20300e691c5"
	rm "$ROOT/sys/class/infiniband/mlx5_4"
	sed -i 's/^mlx5_4$/ibxb83fd20300e691c5/' "$ROOT"/sys/class/infiniband_verbs/*/ibdev
	echo "NodeName=secret1 Ports=ibxb83fd20300e691c5:1" >"$CONFIG"
	ib_check --state-dir state --node secret1
	sed -i '/^port/a switch\tname=MF0;secret-leaf:MQM9700/U1\tport=7' state/history

	ib_check capture node.tar --state-dir state --node secret1
	run -1 grep -aiE "secret|b83f|e6:?91|91c[0-9]|dead|bee[01]|0a2a|$(hostname)|$BATS_TEST_TMPDIR" node.tar
	"$IB_CHECK" --root node.tar --json >replayed.json
	shows() { prints "$1" jq -r "[.ports[] | select(.name | test(\"$2\")) | $3] | unique | length" replayed.json; }
	shows 3 '_[012]' .guid
	shows 1 '_[01]' .subnet
	shows 2 '_[12]' .subnet
	prints "captured-switch-1 7" jq -r '.ports[1] | "\(.switch) \(.switch_port)"' replayed.json
	prints 1 wc -l < <(grep -ao 'captured-serial-[0-9]*' node.tar | sort -u)
	grep -aq MCX7 node.tar
}

@test "a capture can be compressed, piped, packed again, or captured" {
	node narrow-link
	round_trip
	ib_check capture node.tar.gz
	gzip -t node.tar.gz
	ib_check capture - >piped.tar
	tar -czf again.tgz -C unpacked .
	"$IB_CHECK" capture twice.tar --root node.tar
	for archive in node.tar.gz piped.tar again.tgz twice.tar; do
		judgement "$IB_CHECK" --root "$archive" | diff live.json -
	done
	run -0 "$IB_CHECK" explain --root <(cat node.tar.gz)
	[[ $output == "captured-node: fail"*"1X SDR"* ]]
}

@test "capture refuses a file that it cannot write, and a bad config costs no earlier capture" {
	node one-rail
	run -3 ib_check capture
	[[ $output == *"needs the name of a file"* ]]
	run -3 ib_check capture nowhere/node.tar
	[[ $output == *"No such file"* && ! -e nowhere ]]
	run -3 ib_check capture unpacked
	[[ $output == *"Is a directory"* ]]
	run -3 ib_check capture /dev/full
	[[ $output == *'cannot write "/dev/full"'* ]]
	echo earlier >node.tar
	echo Prots=1 >"$CONFIG"
	run -3 ib_check capture node.tar
	prints earlier cat node.tar
}

@test "--root refuses an archive that is damaged, too large, or reaches outside itself" {
	node one-rail
	round_trip
	refuses() {
		run -3 "$IB_CHECK" --root "${@:2}"
		[[ $output == *"$1"* && -z $(ls temporary) ]]
	}
	refuses "a capture has no fabric" node.tar --deep
	head -c 3000 node.tar >bad.tar
	refuses "cannot unpack" bad.tar
	refuses "cannot unpack" live.json
	tar -cf bad.tar live.json
	refuses '"bad.tar" has no sys folder' bad.tar
	tar -cPf bad.tar --transform 's|^|../|' live.json
	refuses "'..'" bad.tar
	for target in "$PWD/live.json" ../live.json sys/../..; do
		ln -sfn "$target" link
		tar -cf bad.tar link
		refuses '"link" is not a file, a folder or a link within it' bad.tar
	done
	truncate -s 1G large
	tar -cSf bad.tar large
	refuses "larger than the limit" bad.tar
	sed -i '$d' unpacked/ib-check.capture
	refuses "is damaged" unpacked
}
