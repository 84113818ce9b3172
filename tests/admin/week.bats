# What a node remembers once a fault has gone quiet.
load suite

# noise NODE PORT: 400 symbol errors at each of six health checks. None of the rises is past the limit by itself.
noise() {
	for i in 1 2 3 4 5 6; do
		set_port "$LAB/$1" "$2" "counters/symbol_error=$((i * 400))"
		health_after $((i * 120)) "$1"
	done
}

# quiet_hour NODE
quiet_hour() {
	for seconds in 2000 4500 4620; do health_after $seconds "$1"; done
}

@test "a job under which a node was drained for errors is told, and an hour later is still answered yes" {
	start_whole one-rail*3
	health n1 n2 n3
	next_second
	id=$(submit -w 'n[1-2]' -N2 "srun sh -c 'touch started; until [ -e end ]; do sleep 0.2; done'; exit 1")
	await test -e "$LAB/home/started"
	next_second
	noise n2 mlx5_0:1
	await grep -q "ib-check: n2: mlx5_0:1 had a burst of 400 symbol errors" "$LAB/home/$id.out"
	touch "$LAB/home/end"
	await_state FAILED "$id"
	quiet_hour n2
	run -1 user ib-check job "$id"
	[[ $output == *"n2: on "*" it was drained for errors: mlx5_0:1 had "*"It may well be"* ]]
	run -1 user ib-check job "$id" --json
	gives '["n2","errors"]' '.episodes[] | select(.kind == "drain") | [.node, .code]'
	in_manual '.episodes[0]'

	# A sweep drains a node from another host, so its note does not tell.
	id=$(submit -w n3 'touch third; sleep 600')
	await test -e "$LAB/home/third"
	drain n3 "ib:errors mlx5_0:1 had 9000 symbol errors at the switch in 5m [ib-check]"
	run -1 user ib-check job "$id"
	[[ $output == *"It may well be: a node was drained while it ran."* ]]
}

@test "status lists what would have been drained, and which nodes have another action and config" {
	start_whole one-rail*3
	configure Ports=1
	echo Action=observe >"$LAB/old.conf"
	on n3 mount --bind "$LAB/old.conf" /etc/slurm/ib-check.conf
	health n1 n2 n3
	noise n3 mlx5_0:1
	quiet_hour n3
	run -0 user ib-check status
	[[ $output == *"But for Action=observe, these would have been drained in the last 7d"$'\n'"  n3: once, for "* ]]
	[[ $output == *" and then until resumed by hand (errors on mlx5_0:1, "* ]]
	[[ $output == *$'\nAction=drain: 2 nodes\nAction=observe: 1 node, n3\nConfig file '????????$', as on this host: 2 nodes\nConfig file '????????": 1 node, n3"* ]]
	run -0 user ib-check status --json
	gives '["n3","observe",1,true]' '.kept_back[] | [.node, .why, .count, .resume_by_hand]'
	in_manual '.kept_back[0]'
	run -0 user ib-check explain n3
	[[ $output == "n3: Sound now"*"had a burst of"*"failed for errors: "*"but for Action=observe"*"stopped failing"*"Next: stays in service." ]]
}

@test "a cable that is lost five times in a week warns, and a switch that is lost as often warns for itself" {
	start_whole one-rail*4
	health n1 n2 n3 n4
	for i in 1 2 3 4 5; do
		bounce n4 $i
		health_after $((i * 100000)) n4
	done
	prints n4 user ib-check status --avoid
	run -1 user ib-check status
	[[ $output == *"mlx5_0:1 lost its link 5 times in a week, expected under 5"* && $output != *"kept losing"* ]]

	for i in 1 2 3 4 5; do
		for node in n1 n2 n3; do bounce $node $i; done
		health_after $((i * 100000)) n1 n2 n3
	done
	health_after 500120 n1 n2 n3
	run -1 user ib-check status 'n[1-3]'
	[[ $output == "Switches that kept losing their links in the last 7d"*": 5 times, "*"n[1-3]"* && $output != *Warned* ]]
	prints "" drained
}

@test "a drain that waits for an admin keeps its ticket and its metric, also once it is annotated" {
	start_whole labelled-card*3
	for node in n1 n2 n3; do mend_link $node; done
	configure Metrics=/var/lib/ib-check/m.prom
	health n1 n2 n3
	noise n2 mlx5_0:1
	quiet_hour n2
	run -0 user ib-check explain n2
	[[ $output == *"was drained for errors"*"Next: stays drained until an admin resumes it."*"PCI address    0000:"* ]]
	run -0 on n2 "$LAB_TOOLS/later" 4700 ib-check explain
	[[ $output == *"was drained for errors: mlx5_0:1 had"*"Repair ticket for mlx5_0:1"*"Serial number  MT2321X04711"* ]]

	drain n2 "$(reason_of n2) RMA-4711"
	health_after 4740 n2
	health_after 4860 n2
	grep -x 'ib_check_drained 1' "$LAB/n2/state/m.prom"
	grep -xF 'ib_check_drained_for{code="errors",port="mlx5_0:1",resume="by-hand"} 1' "$LAB/n2/state/m.prom"

	admin scontrol update NodeName=n2 State=RESUME
	run -0 user ib-check status n2
	health_after 4980 n2
	run -1 grep '^ib_check_drained_for' "$LAB/n2/state/m.prom"
	run -0 user ib-check explain n2
	[[ $output == "n2: Sound now"*"was drained for errors"*"was resumed after"* ]]
}

@test "explain says when a node returns, and which drains keep another in service" {
	start_whole one-rail*3
	configure "MaxDrained=1 ResumeAfter=20m"
	health n1 n2 n3
	for node in n1 n2; do
		lose_link $node
		health_after 120 $node
		health_after 240 $node
	done
	run -0 user ib-check explain 'n[1-2]'
	[[ $output == *"Next: returns when it has been sound for 20m (ResumeAfter)."* ]]
	[[ $output == *"Next: not drained: 1 of 1 allowed drains are in use, by n1 (MaxDrained)."* ]]
	mend_link n1
	health_after 360 n1
	run -0 user ib-check explain n1
	[[ $output =~ "Next: returns at "(..:..)" if it stays sound (ResumeAfter=20m)." ]]
	now=$EPOCHSECONDS
	[[ "$(date -d "@$((now + 1140))" +%R) $(date -d "@$((now + 1200))" +%R)" == *"${BASH_REMATCH[1]}"* ]]
	health_after 1600 n1
	run -0 user ib-check explain n1
	[[ $output == *"lost its link"*"failed for down"*"was drained for down"*"was returned by the health check"* ]]

	bounce n3 6 # n1 and n2 share one
	health n3; health n3
	run -0 user ib-check explain n3
	[[ $output == *"Next: returns at "???" "??" "??:??" if its link is not lost again (ResumeAfter=20m)."* ]]
}
