# ib-check drained.
# shellcheck disable=SC2016
load suite

@test "drained shows a real drain whole, and explain takes its reason" {
	start_cluster narrow-link one-rail
	run -0 user ib-check drained
	[[ $output == "No node is drained by ib-check." ]]
	user srun -w n1 -N2 true || true
	await prints n1 drained
	run -0 user ib-check drained
	[[ ${lines[0]} == "narrow: 1 node, n1" && ${lines[1]} =~ ^\ \ n1\ +[0-9]+[sm]\ \ ib: ]]
	[[ ${lines[1]} == *"$(reason_of n1)"* ]]
	run -0 user ib-check explain "$(reason_of n1)"
	[[ $output == *"ibstat ibp66s0 1"* ]]
}

@test "drained puts the switch with most drains first, lists annotated ones, and leaves out others' drains" {
	start_cluster 'one-rail*7'
	drain n1 "ib:narrow mlx5_0:1 is 1X SDR 2.5 Gb/s, expected 4X; switch leaf-01 port 3; fw 1 [ib-check]"
	drain 'n[2-3]' "ib:flap mlx5_0:1 was lost; switch the port 7 rack port 12 [ib-check]"
	drain n4 "ib:flap mlx5_0:1 was lost; switch the port 7 rack port 9; resume by hand, as this is the third drain in a day [ib-check]"
	drain n5 "ib:flap mlx5_0:1 was lost [ib-check] and the fan is loud"
	drain n6 "ib:later node is odd [ib-check] : reboot issued"
	drain n7 "disk"
	run -0 user ib-check drained
	[[ ${lines[0]} == "flap on switch the port 7 rack: 3 nodes, n[2-4]" && ${lines[-2]} == "6 nodes are"* ]]

	run -0 user ib-check drained --json
	[[ $(jq -c '[.groups[].nodes]' <<<"$output") == '["n[2-4]","n6","n1","n5"]' ]]
	gives '["annotated",true,true]' '.drains[5] | [.state, .resume_by_hand, (.reason | endswith("is loud"))]'
	[[ $(jq -c '.drains[2] | [.node, .port, .switch_port, .resume_by_hand]' <<<"$output") == '["n4","mlx5_0:1",9,true]' ]]
	[[ $(jq -c '.drains[3] | [.code, .port, .switch, .resume_by_hand]' <<<"$output") == '["other",null,null,false]' ]]
	jq -e '.drains | all(.age >= 0 and (.since + .age - now | fabs) < 600)' <<<"$output"
	in_manual '.groups[0], .drains[0]'
}

@test "words that are added inside a reason annotate the drain, once its node has seen them" {
	start_cluster 'one-rail*2'
	health n1 n2
	lose_link n1
	health n1 && health n1
	reason=$(reason_of n1)
	drained_by=$EPOCHSECONDS
	next_second
	drain n1 "${reason/ \[ib-check\]/; ticket 4711 [ib-check]}"
	health n1
	run -0 user ib-check drained --json
	gives '["annotated",true]' '.drains[0] | [.state, .resume_by_hand]'
	mend_link n1
	health n1
	run -1 user ib-check status
	[[ $output == "Sound again, but annotated by an admin"* ]]
	run -0 user ib-check drained --json
	gives true ".drains[0].since <= $drained_by"
}

@test "drained prints the manual's example" {
	local example node reason
	example=$(sed -n '/^\$ ib-check drained$/,/^```/{/^[$`]/!p}' "$TOP/docs/drain-reasons.md")
	start_cluster 'one-rail*3'
	while read -r node _ reason; do drain "$node" "$reason" </dev/null; done < <(grep '^  n' <<<"$example")
	without_ages() { sed -E 's/ +[0-9]+[smh]  / /'; }
	diff <(user ib-check drained | without_ages) <(without_ages <<<"$example")
}

@test "drained says which nodes still run jobs" {
	start_cluster one-rail
	await_state RUNNING "$(submit 'sleep 600')"
	drain n1 "ib:down mlx5_0:1 is DOWN [ib-check]"
	run -0 user ib-check drained
	[[ ${lines[1]} == *"(jobs still running)" ]]
}

@test "drained fails clearly without a controller or a slurm.conf" {
	start_cluster one-rail
	stop_controller
	run -3 user ib-check drained
	[[ $output == *"ib-check: cannot load the nodes"* ]]
	admin rm /etc/slurm/slurm.conf
	run -3 user ib-check drained
	[[ $output == *"no slurm.conf"* ]]
}
