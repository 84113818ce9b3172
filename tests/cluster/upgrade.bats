# tests/lab/format-1 has the files that release 0.1.0 wrote on a node with eight rails. It had seen mlx5_1:1 lose its
# link twice, and had drained the node for mlx5_2:1.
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
