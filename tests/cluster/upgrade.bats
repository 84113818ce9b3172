# tests/lab/format-1 and format-2 have the files that f3dfc37 and 2c07efc wrote on a node with eight rails. Each had
# seen mlx5_1:1 lose its link twice, and had drained the node for mlx5_2:1. The second had also seen two losses under
# maintenance, and its host had a second node, n2.
# shellcheck disable=SC2016
load suite

@test "a standing drain, a remembered adapter and earlier link losses all survive an upgrade" {
	start_cluster eight-rails
	configure ResumeAfter=0
	for file in state/history state/ledger run/ledger run/record; do
		sed -E "s/^(clock|taken)\t[^\t]*\t[0-9]*/\1\t$(cat "$LAB/n1/boot_id")\t86400000/" \
			"$LAB_TOOLS/format-1/${file#*/}" >"$LAB/n1/$file"
	done
	set_port "$LAB/n1" mlx5_1:1 counters/link_downed=2
	admin scontrol update node=n1 state=drain reason="$(grep -o 'ib:down.*' "$LAB/n1/run/record") [ib-check]"

	write_tree card-left-the-bus "$LAB/without"
	run -2 on n1 sh -c "cp -r /var/lib/ib-check /run/tmp && ib-check --root $LAB/without --state-dir /run/tmp/ib-check"
	[[ $output == *"absent: mlx5_7 is gone"* ]]

	health n1
	prints "" drained
	prints "ib-check history 2" head -n 1 "$LAB/n1/state/history"
	set_port "$LAB/n1" mlx5_1:1 counters/link_downed=3
	health n1; health n1
	[[ $(reason_of n1) == "ib:flap mlx5_1:1 lost its link 3 times in an hour"* ]]
}

@test "so do the event log and both ledgers of a host, which become part of the history" {
	start_cluster eight-rails*2
	configure ResumeAfter=0
	both() {
		for node in n1 n2; do on n1 "$LAB_TOOLS/later" "$1" env -i SLURMD_NODENAME=$node "$PROGRAMS/health"; done
	}
	for file in state/{history,events,ledger,ledger.n2} run/{ledger,ledger.n2,record}; do
		sed -E "s/boot=[^\t]*/boot=$(cat "$LAB/n1/boot_id")/; s/\t(after|before)=17[0-9]{8}/\t\1=$((EPOCHSECONDS - 60))/g" \
			"$LAB_TOOLS/format-2/${file#*/}" >"$LAB/n1/$file"
	done
	set_port "$LAB/n1" mlx5_1:1 counters/link_downed=4
	set_port "$LAB/n1" mlx5_2:1 counters/link_downed=1
	admin scontrol update 'node=n[1-2]' state=drain reason="$(grep -o 'ib:down.*' "$LAB/n1/run/record") [ib-check]"

	both 200
	prints "" drained
	prints history ls "$LAB/n1/state"
	run -1 compgen -G "$LAB/n1/run/ledger*"
	prints "mlx5_1:1 2 maintenance mlx5_1:1 2 own mlx5_2:1 1 own" xargs < <(user ib-check status n1 --json |
		jq -r '.events[] | "\(.port) \(.count) \(.cause)"' | sort)
	set_port "$LAB/n1" mlx5_1:1 counters/link_downed=5
	both 300; both 400
	[[ $(reason_of n1) == "ib:flap mlx5_1:1 lost its link 3 times in an hour"* ]]
}

@test "drains that older releases made count towards the cap" {
	start_cluster no-subnet-manager*4
	configure MaxDrained=3
	old='ib:unreachable mlx5_0:1 reaches no peer'
	admin scontrol update node=n1 state=drain reason="$old [ib-check]"
	admin scontrol update node=n2 state=drain reason="$old; resume by hand, or by a pass of pingpong --drain [ib-check]"
	for node in n3 n4; do health $node; health $node; done
	prints "n1 n2 n3" drained
}

# The tickets of f3dfc37 have the same 508 bytes, with nothing after the mode.
@test "a job's state in the tickets of an earlier release keeps its meaning" {
	PROLOG=/bin/true start_cluster one-rail*2
	python3 -c 'import struct, sys
sys.stdout.buffer.write(bytes(508) + struct.pack("=IIB15sBBBB480s", 1, 0, 0, b"strict", 1, 0, 0, 0, b"moved off n9: ib:down"))' \
		>"$LAB/n1/run/tickets.1"
	id=$(submit -N2 --export=NONE 'echo "$UCX_TLS"')
	await_state COMPLETED "$id"
	printed "$id" ^tcp
	printed "$id" "ib-check: n1: this job was moved off n9: ib:down"
	grep -q may_restart=1 "$LAB/n1/run/job/$id"
}
