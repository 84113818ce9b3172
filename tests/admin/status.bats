# ib-check status.
# shellcheck disable=SC2016
load suite

DOWN='ib:down mlx5_0:1 is DOWN (Polling), expected ACTIVE'

# Ages and times of day move on while a test runs.
timeless() {
	sed -E 's/ +[0-9]+[sm]  / AGE /; s/(on )?[A-Z][a-z]{2} [0-9]{2} //g; s/[0-9]{2}:[0-9]{2}/TIME/g'
}

shows() {
	diff <(timeless) <(timeless <<<"$output")
}

@test "status shows what real checks find: a drain, a failure past the cap, a warning and a lost link" {
	start_cluster one-rail one-rail pcie-trained-down one-rail
	configure MaxDrained=1
	health n3 n4 # n1 and n2 are never seen up, so they have no losses to make a fabric event of
	run -1 user ib-check status 'n[3-4]'
	run -0 user ib-check status n4
	[[ $output == "Version $("$IB_CHECK" --version | grep -om1 '[0-9][0-9.]*' | head -n 1): 1 node"$'\n'"1 node: no finding." ]]

	lose_link n1
	health n1
	run -2 user ib-check status --json
	gives '["n1","failing","first-failure"]' '.nodes[0] | [.node, .state, .why]'
	health n1
	lose_link n2
	health n2
	health n2
	set_port "$LAB/n4" mlx5_0:1 counters/link_downed=1
	health n4
	run -2 user ib-check status --json
	gives '[["n1","drained",null,"down"],["n2","failing","max-drained","down"],["n3","warned",null,"pcie"]]' \
		'[.nodes[] | [.node, .state, .why, .code]]'
	gives '["mlx5_0:1","loss","own",1]' '.events[] | select(.node == "n4") | [.port, .kind, .cause, .count]'
	in_manual '., .counts, .groups[0], .nodes[0], .nodes[0].findings[0], .events[0], .versions[0]'

	drain n1 "$(reason_of n1) cable ordered"
	drain n2 "ticket 4711"
	health n1 n2
	run -2 user ib-check status
	[[ $output == *"annotated by an admin"*"down: n1"*"reason: ... cable ordered"* ]]
	[[ $output == *"taken over by an admin"*"down: n2"*"reason: ticket 4711"* ]]
	[[ $output == *"4 nodes: 1 annotated, 1 taken over, 1 warned, 1 with no finding."* ]]
}

@test "status does not take silence, or a bad config, for health" {
	start_cluster narrow-link 'one-rail*3'
	run -3 user ib-check status
	[[ $output == "Unchecked, as no health check has reported on them: 4 nodes"*"4 nodes: 4 unchecked." ]]
	run -0 user ib-check explain n1
	[[ $output == "n1: Unchecked"* ]]
	configure 'NodeName=n4 Publish=no'
	health n2 n3 n4
	run -0 user ib-check status 'n[2-4]'
	[[ $output == *"3 nodes: 1 with Publish=no, 2 with no finding." ]]
	configure Colour=red
	health n1 n2
	health n1
	configure
	run -3 user ib-check status n2
	[[ $output == "Neither drained nor resumed until their ib-check.conf is corrected: 1 node"* ]]
	run -2 user ib-check status --json n1
	gives '["failing","bad-config",true]' '.nodes[0] | [.state, .why, .bad_config]'
}

@test "status and explain show all of a node's faults, and that an annotated node is sound again" {
	start_cluster 'eight-rails*3'
	configure Ports=8 ResumeAfter=0
	health n{1..3}
	lose_link n1 mlx5_3:1
	lose_link n2 mlx5_6:1
	set_port "$LAB/n2" mlx5_1:1 "rate=100 Gb/sec (1X NDR)"
	health n1 n2
	health n1 n2
	run -2 user ib-check status n2
	[[ $output == *"down: n2"*"mlx5_6:1 is DOWN"*"also narrow: mlx5_1:1 is 1X"* ]]
	run -0 user ib-check explain n2
	[[ $output == *"ticket for mlx5_6:1 on n2"*"0000:07:00.0"*"ticket for mlx5_1:1 on n2"*"0000:02:00.0"* ]]
	[[ $output == *"ibstat mlx5_6 1"*Cure*"ibstat mlx5_1 1"*Cure* ]]
	prints "$output" user ib-check explain --node n2
	prints "1 node: no finding to explain." user ib-check explain n3
	run -3 user ib-check explain n9
	[[ $output == *'Slurm shows no node "n9"'*'unknown code "n9"'* ]]

	drain n1 "$(reason_of n1) INC-4711"
	run -2 user ib-check status n1
	mend_link n1 mlx5_3:1
	health n1
	run -1 user ib-check status n1
	[[ $output == "Sound again, but annotated by an admin"*"was: mlx5_3:1 is DOWN"*"reason: ... INC-4711"* ]]
	run -0 user ib-check explain n1
	[[ $output == *"scontrol update NodeName=n1 State=RESUME" ]]

	configure Ports=8 ResumeAfter=1h
	mend_link n2 mlx5_6:1
	mend_link n2 mlx5_1:1
	health n2
	run -0 user ib-check explain n2
	[[ $output == *"Next: returns "*"ResumeAfter"* && $output != *ticket* ]]
}

@test "status --avoid gives a list for --exclude, also an empty one, and a finding under Note= is not on it" {
	start_cluster 'pcie-trained-down*2' one-rail
	configure Note=pcie
	health n{1..3}
	run -0 user ib-check status
	[[ $output == "Noted for admins"*"pcie: n[1-2]"* ]]
	prints "" user ib-check status --avoid
	user sh -ec 'srun -N3 --exclude="$(ib-check status --avoid)" true; sbatch -N3 --exclude=$(ib-check status --avoid) --wrap true'
	await_state COMPLETED 2
	configure
	health n{1..3}
	prints 'n[1-2]' user ib-check status --avoid
	prints n3 user sh -c 'srun -Q --exclude="$(ib-check status --avoid)" hostname'
	run -3 user ib-check status --avoid --json
}

@test "status, drained and explain put a dead switch's drains down to the switch" {
	start_cluster 'one-rail*4'
	drain 'n[1-2]' "$DOWN [ib-check]"
	for i in 1 2 3 4; do
		echo "n$i fail $(ago 5) max-drained $DOWN; switch leaf-0$((i / 4 + 1)) port $i"
		echo "n$i hosts 4"
	done | write_notes
	run -2 user ib-check status
	[[ $output == "Switches that look dead"*"leaf-01: 3 of its 4 links to hosts are down: n[1-3]"* ]]
	[[ $output == *"down on dead switch leaf-01: n[1-2]"*"down on switch leaf-02: n4"* ]]
	run -2 user ib-check status --json
	gives '[["leaf-01"],[true,true,true,false]]' '[[.dead_switches[].switch], [.nodes[].switch_is_dead]]'
	run -0 user ib-check drained
	[[ ${lines[0]} == "down on dead switch leaf-01: 2 nodes, n[1-2]" ]]
	run -0 user ib-check explain n1
	[[ $output == "Switch leaf-01 looks dead"* && $output != *ticket* ]]
	run -0 user ib-check explain n4
	[[ $output == *"Repair ticket"*"leaf-02 port 4"* && $output != *"looks dead"* ]]
}

@test "status under Action=observe says how many would be drained, and enforcing drains just so many" {
	start_cluster 'one-rail*5' narrow-link
	configure Action=observe MaxDrained=3
	health n5
	drain n5 "$DOWN [ib-check]"
	for node in n{1..5}; do lose_link "$node"; done
	health n{1..6}
	health n{1..6}

	# One place is taken, and a link at 1X SDR needs none.
	calls=$(controller_calls)
	run -2 user ib-check status
	[[ $output == *"Would be drained, but for Action=observe: 5 nodes, of which MaxDrained allows 3"* ]]
	await prints $((calls + 1)) controller_calls

	configure MaxDrained=3
	for node in n{1..6}; do health "$node"; done
	run -2 user ib-check status --json
	gives '[4,2,0]' '.counts | [.drained, .failing, .["would-drain"]]'
}

@test "status makes one call to the controller, of any kind" {
	start_cluster 'one-rail*3'
	write_notes <<-END
		n1 fail $(ago 5) max-drained $DOWN
		n2 fail $(ago 5) observe $DOWN
		n3 loss own mlx5_0:1 1 $(ago 9) $(ago 7) - 0 0
	END
	# sdiag's own calls are root's.
	calls_by_user() { admin sdiag | awk '$1 == "user" { sub(/.*count:/, ""); print $1 }'; }
	run -2 user ib-check status
	await prints 1 calls_by_user
	run -2 user ib-check status --json 'n[1-2]'
	await prints 2 calls_by_user
}

@test "status prints the manual's example" {
	start_cluster 'one-rail*8'
	flap="ib:flap mlx5_3:1 lost its link 3 times in an hour, expected under 3; switch leaf-03 port"
	drain n1 "$flap 1 [ib-check]"
	drain n2 "$flap 2 [ib-check]"
	drain n3 "ticket 4711"
	write_notes <<-END
		n1 loss own mlx5_3:1 3 $(ago 14) $(ago 12) leaf-03 1 4
		n1 fail $(ago 12) - $flap 1
		n2 fail $(ago 12) - $flap 2
		n2 warn $(ago 9000) - $WEAK_PCIE
		n3 fail $(ago 3000) - $DOWN
		n4 fail $(ago 185) max-drained $DOWN
		$(for node in n5 n6; do
			echo "$node warn $(ago 9000) - $WEAK_PCIE"
			echo "$node loss fabric mlx5_0:1 1 $(ago 302) $(ago 300) leaf-07 ${node#n} 4"
		done)
		n7 loss fabric mlx5_0:1 1 $(ago 302) $(ago 300) leaf-07 7 4
	END
	run -2 user ib-check status
	sed -n '/^\$ ib-check status$/,/^```/{/^[$`]/!p}' "$TOP/docs/status.md" | shows

	run -2 coloured 'ib-check status'
	[[ $output == *$'\e[1;31mflap\e[0m on switch \e[1mleaf-03\e[0m'* && $output == *$'\e[33mpcie\e[0m'* ]]
	run -2 coloured 'NO_COLOR=1 ib-check status'
	[[ $output != *$'\e'* ]]

	# A fabric event is shown whole, though only one of its nodes is named.
	run -1 user ib-check status 'N[6, 7]' --json
	gives '["warn",2,["n6"],["n[5-7]"],["n6","n7"]]' \
		'[.verdict, .counts.nodes, [.nodes[].node], [.fabric_events[].nodes], [.events[].node]]'
	in_manual '.fabric_events[0]'
	run -0 user ib-check status n7 --since 4h
	[[ $output == "Version 0.3.0: 1 node"$'\n'"1 node: no finding." ]]
}

@test "status tells apart every state of a node, and says where it cannot tell" {
	start_cluster 'one-rail*10'
	configure 'NodeName=n9 Publish=no'
	write_notes <<-END
		n1 fail $(ago 5) fabric-event $DOWN
		n2 fail $(ago 5) maintenance $DOWN
		n2 loss maintenance mlx5_0:1 1 $(ago 7) $(ago 5) - 0 0
		n3 fail $(ago 5) - $DOWN
		n4 fail $(ago 5) busy $DOWN
		n5 unknown $(ago 5) - ib:unreadable mlx5_0:1 cannot be read
		n6 warn $(ago 5) - $WEAK_PCIE
		n9 warn $(ago 5) - $WEAK_PCIE
		n10 incomplete $(ago 900)
		n10 loss own mlx5_0:1 1 $(ago 20002) $(ago 20000) - 0 0
		n10 errors own mlx5_0:1 900 $(ago 800) $(ago 700) - 0 0 symbol errors
		n10 retries own mlx5_0:1 2 $(ago 602) $(ago 600) - 0 0
		n10 firmware own mlx5_0 1 $(ago 502) $(ago 500) - 0 0 28.41.1000
	END
	admin scontrol update NodeName=n4 State=DOWN Reason=$'power\e[2J'
	note=$(admin sinfo -h -n n6 -O Comment:2000 | sed 's/ *$//')
	admin scontrol update NodeName=n6 Comment="rack 4 ${note/pcie/flap}"
	admin scontrol update NodeName=n7 Comment="$note"
	admin scontrol update NodeName=n8 Comment="[ib-check 9 {new}]"
	run -2 user ib-check status
	shows <<-'END'
		Failing, and down or rebooting: 1 node
		  down: n4
		      5m  mlx5_0:1 is DOWN (Polling), expected ACTIVE
		          reason: power\x1b[2J

		Failing but in service, until their next check: 1 node
		  down: n3
		      5m  mlx5_0:1 is DOWN (Polling), expected ACTIVE

		Failing but in service, as the fault is the fabric's: 1 node
		  down: n1
		      5m  mlx5_0:1 is DOWN (Polling), expected ACTIVE

		Failing but in service, under a MAINT reservation: 1 node
		  down: n2
		      5m  mlx5_0:1 is DOWN (Polling), expected ACTIVE

		Unchecked, as their own check cannot tell: 1 node
		  unreadable: n5
		      5m  mlx5_0:1 cannot be read

		Cannot tell, as their notes are damaged or from a later ib-check: 3 nodes
		  n[6-8]

		Losses during maintenance in the last 7d
		  1 node lost a link at about 06:00: n2

		Link events in the last 7d
		  n10: mlx5_0:1 had 1 error burst, 2 retry failures, the latest at about 06:00
		  new firmware: n10
		  had more events than a note holds: n10

		Version 0.3.0: 6 nodes
		10 nodes: 1 failing and down, 3 failing in service, 1 unchecked, 3 unreadable, 1 with Publish=no, 1 with no finding.
		For what to do, run "ib-check explain n4".
	END
	for node in n5 n6; do run -3 user ib-check status "$node"; done
	run -0 user ib-check status n10
	shows <<-END
		Link events in the last 7d
		  n10: mlx5_0 got firmware 28.41.1000 at about 06:00
		  n10: mlx5_0:1 ran out of transport retries 2 times at about 06:00
		  n10: mlx5_0:1 had a burst of 900 symbol errors between 06:00 and 06:00
		  had more events than a note holds: n10

		Version 0.3.0: 1 node
		1 node: no finding.
	END
}

@test "status stays one screen when a thousand nodes fail, and leaves nothing out when asked" {
	start_cluster one-rail
	restart_controller 'NodeName=c[1-1000] NodeAddr=127.0.0.1 Port=[20001-21000] State=DOWN Reason=absent'
	since=$(ago 5)
	for i in $(seq 1000); do
		echo "c$i fail $since max-drained $DOWN; switch leaf-$((i % 50)) port $((i / 50 + 1))"
		echo "c$i retries own mlx5_0:1 $i $((since - 60)) $since - 0 0"
	done | write_notes
	run -2 user ib-check status
	(($(wc -l <<<"$output") <= 50 && $(wc -L <<<"$output") <= 160))
	[[ $output == *"and 920 nodes in 46 more groups (down): c["*",..."* && $output == *"and 995 more links"* ]]
	[[ $output == *"  c1000: mlx5_0:1 had 1000 retry failures"* && ${lines[-1]} == *'"ib-check status all".' ]]
	run -2 user ib-check status ALL
	prints 1000 grep -c 'is DOWN' <<<"$output"
	[[ $output != *...* && $output != *"left out"* ]]
}

@test "status says why it cannot answer" {
	start_cluster one-rail
	run -3 user ib-check status 'n[1-'
	[[ $output == 'ib-check: "n[1-" is no hostlist: its "[" is not closed' ]]
	run -3 user ib-check status gpu7
	[[ $output == 'ib-check: Slurm shows no node "gpu7"' ]]
	run -3 user ib-check status n1,n99
	[[ ${lines[0]} == 'ib-check: Slurm shows only 1 of the 2 nodes in "n1,n99"' ]]
	run -3 user ib-check status --config /nowhere
	[[ $output == *"/nowhere"*"No such file"* ]]
	configure Colour=red Publish=no
	run -0 user ib-check status
	[[ $output == *"ib-check.conf:1: "*"1 node: 1 with Publish=no." ]]

	restart_controller PrivateData=nodes
	run -3 user ib-check status
	[[ $output == *"ib-check: Slurm shows nodes only to operators (PrivateData=nodes)" ]]
	stop_controller
	run -3 user ib-check status
	[[ $output == *"ib-check: cannot load the nodes"* ]]
}
