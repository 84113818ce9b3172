# ib-check report, on a real slurmdbd.
# shellcheck disable=SC2016
load suite

resume() {
	admin scontrol update NodeName="$1" State=RESUME
}

# await_events COUNT OPEN: until slurmdbd has so many events of nodes, so many of them open.
await_events() {
	await prints "$1 $2" sql 'select concat(count(*), " ", count(if(time_end, null, 1))) from lab_event_table where node_name != ""'
}

# past NODE FROM TO REASON: an event from so many hours ago to so many, or to "open". 513 is IDLE+DRAIN.
past() {
	local end=0
	[[ $3 == open ]] || end=$((NOW - 3600 * $3))
	echo "insert into ${CLUSTER:-lab}_event_table (node_name, state, time_start, time_end, reason)" \
		"values ('$1', ${STATE:-513}, $((NOW - 3600 * $2)), $end, '$4');"
}

@test "report counts real drains once each, through a new reason, a restart of the controller and an admin's takeover" {
	start_cluster narrow-link one-rail one-rail
	start_accounting
	run -0 user ib-check report
	[[ $output == *": no drain by ib-check." ]]
	run -0 user ib-check report --json
	gives '[0,0,[],[],[]]' '[.drains, .node_hours, .links, .switches, .codes]'

	# slurmdbd cuts the long reason before its mark, and keeps one event a second for each node.
	user srun -w n1 -N2 true || true
	drain n2 "ib:flap mlx5_0:1 was lost; switch bob's leaf port 7; fw $(printf '%0240d' 1) [ib-check]"
	drain n3 "disk"
	await_events 3 3
	next_second
	resume n2
	drain n1 "ticket 4711"
	await_events 4 2
	next_second
	drain n2 "ib:down mlx5_0:1 is DOWN [ib-check]"
	await_events 5 3
	next_second
	drain n2 "ib:init mlx5_0:1 is INIT [ib-check]"
	await_events 6 3
	restart_controller

	# No test waits for as long as a drain must last to count.
	sql 'update lab_event_table set time_start = time_start - 60 where reason like "ib:flap%"'
	run -0 user ib-check report --json
	gives '[3,2]' '[.drains, .still_drained]'
	gives '[["n2","mlx5_0:1",2,true,["flap","down"]],["n1","ibp66s0:1",1,false,["narrow"]]]' \
		'[.links[] | [.node, .port, .drains, .repeat, .codes]]'
	gives "[[\"bob's leaf\",2,\"n2\"]]" '[.switches[] | [.switch, .drains, .nodes]]'
	in_manual '., .links[0], .switches[0], .codes[0]'
	run -0 coloured 'ib-check report'
	[[ $output == *$'\e[1;31m       2\e[0m'* ]]
}

@test "report sums the hours within the period, by link, switch and fault, and for this cluster alone" {
	start_cluster one-rail
	start_accounting
	NOW=$EPOCHSECONDS
	flap="ib:flap mlx5_3:1 lost its link 3 times; switch leaf-03 port"
	admin sacctmgr -i add cluster other
	sql "$(
		past a2 100 90 "$flap 2 [ib-check]"
		past a2 60 58 "$flap 2 [ib-check]"
		past a2 30 28 "ib:down mlx5_3:1 is DOWN [ib-check]"
		past a2 28 20 "cable ordered"
		past a2 10 9 "kernel update"
		past a3 170 164 "$flap 3 [ib-check] and the fan is loud"
		past a4 400 300 "$flap 4 [ib-check]"
		past a5 300 290 "ib:narrow mlx5_0:1 is 1X; switch leaf-01 port 5 [ib-check]"
		past a5 290 open "waiting for a card"
		past a6 50 49 "ib:verbs node has no provider [ib-check]"
		STATE=4097 past a6 49 open "Powered down"
		past a8 51 50 "ib:down mlx5_0:1 is DOWN [ib-check]" | sed "s/$((NOW - 3600 * 50))/$((NOW - 3600 * 51 + 2))/"
		past a7 50 40 "ib:down they say"
		CLUSTER=other past b1 5 open "$flap 9 [ib-check]"
	)"
	run -0 user ib-check report
	diff - <(sed -E 's/[A-Z][a-z]{2} [0-9]{2} [0-9:]{5}/DATE--------/g' <<<"$output") <<-END
		DATE-------- to DATE--------: 6 drains of 4 nodes cost 195.0 node-hours, 176.0 of them after an admin took over.
		The median time to repair was 6h, over the 5 drains that ended.
		Repeat offenders, with more than one drain: 1 link and 1 switch.

		By link
		  DRAINS  NODE-HOURS  TO REPAIR  LINK         SWITCH          FAULTS     LATEST
		       3        22.0        10h  a2 mlx5_3:1  leaf-03 port 2  flap,down  DATE--------
		       1       168.0          -  a5 mlx5_0:1  leaf-01 port 5  narrow     DATE--------, still drained
		       1         4.0         6h  a3 mlx5_3:1  leaf-03 port 3  flap       DATE--------
		       1         1.0         1h  a6           -               verbs      DATE--------

		By switch
		  DRAINS  NODE-HOURS  TO REPAIR  SWITCH   FAULTS     NODES
		       4        26.0         8h  leaf-03  flap,down  a[2-3]
		       1       168.0          -  leaf-01  narrow     a5

		By fault
		  DRAINS  NODE-HOURS  TO REPAIR  FAULT   NODES
		       3        16.0         6h  flap    a[2-3]
		       1       168.0          -  narrow  a5
		       1        10.0        10h  down    a2
		       1         1.0         1h  verbs   a6
	END
	run -0 user ib-check report --since 1d --json
	gives '[2,28,28,86400]' '[.drains, (.node_hours, .taken_over_hours | round), .to - .from]'
	run -0 user ib-check report --since 9999999d --json
	gives 7 .drains
	run -0 user ib-check report --json --since "$(date -d "@$((NOW - 3600 * 95))" +%FT%T)" \
		--until "$(date -d "@$((NOW - 3600 * 59))" '+%F %T')"
	gives '[3,42,1,36000]' '[.drains, (.node_hours | round), .repairs, .repair_seconds]'
	run -0 user env TZ=EST5 ib-check report --json --until 2020-02-29
	gives '[1582347600,1582952400]' '[.from, .to]'

	sql "$(for i in 1 2 3; do past "d$i" 7 6 "ib:down mlx5_0:1 is DOWN; switch leaf-09 port $i [ib-check]"; done)"
	drain n1 "ib:flap mlx5_2:1 was lost [ib-check]"
	write_notes <<-END
		n1 retries own mlx5_0:1 1 $(ago 62) $(ago 60) - 0 0
		n1 loss own mlx5_1:1 2 $(ago 32) $(ago 30) leaf-02 5 20
		n1 loss own mlx5_2:1 3 $(ago 22) $(ago 20) - 0 0
	END
	run -0 user ib-check report
	[[ $output == *"3 of the drains came from 1 switch outage"*"leaf-09  down (1 outage)  d[1-3]"* ]]
	[[ $output != *"d1 mlx5_0:1"* && ${lines[-3]} == "Links with events but no drain" ]]
	run -0 user ib-check report --json
	gives '[["mlx5_1:1","leaf-02",{"loss":2}],["mlx5_0:1",null,{"retries":1}]]' '[.undrained_links[] | [.port, .switch, .kinds]]'
	in_manual '.undrained_links[0]'
	run -0 user ib-check report --json --until 45m
	gives '["mlx5_0:1"]' '[.undrained_links[].port]'
	admin scontrol update NodeName=n1 State=RESUME

	sql "$(for i in $(seq 30); do past "c$i" 5 4 "$flap $i [ib-check]"; done)"
	run -0 user ib-check report
	[[ $output == *"These are the worst of 3"[45]" links."* ]]

	stop_slurmdbd
	run -3 user ib-check report
	[[ $output == *"ib-check: cannot reach slurmdbd: Connection refused" ]]
	start_slurmdbd PrivateData=events
	run -3 user ib-check report
	[[ $output == *"ib-check: slurmdbd shows events only to operators (PrivateData=events)" ]]
	admin ib-check report
}

@test "report says what it needs without accounting, and what is wrong with a period" {
	start_cluster one-rail
	run -3 user ib-check report --json
	[[ $output == "ib-check: "*"needs AccountingStorageType=accounting_storage/slurmdbd in slurm.conf"* ]]
	for period in yesterday 0 -1d 7days 2026-02-30 2026-12-01x 01/12/26; do
		run -3 user ib-check report --since "$period"
		[[ $output == *"--since: expected a length of time, such as 12h or 30d, or a date"*", not \"$period\"" ]]
	done
	run -3 user ib-check report --since 1d --until 2d
	[[ $output == "ib-check: --since 1d is not before --until" ]]
}
