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
	run -0 user ib-check status n4
	[[ $output == "1 node: no finding." ]]
	configure MaxDrained=1
	health n3 n4 # n1 and n2 are never seen up, so they have no losses to make a fabric event of
	run -1 user ib-check status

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
	in_manual '., .counts, .groups[0], .nodes[0], .events[0]'

	drain n1 "$(reason_of n1) cable ordered"
	drain n2 "ticket 4711"
	health n1 n2
	run -2 user ib-check status
	[[ $output == *"annotated by an admin"*"down: n1"*"reason: ... cable ordered"* ]]
	[[ $output == *"taken over by an admin"*"down: n2"*"reason: ticket 4711"* ]]
	[[ $output == *"4 nodes: 1 annotated, 1 taken over, 1 warned, 1 with no finding."* ]]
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
	prints $((calls + 1)) controller_calls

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
	prints 1 calls_by_user
	run -2 user ib-check status --json 'n[1-2]'
	prints 2 calls_by_user
}

@test "status prints the manual's example" {
	start_cluster 'one-rail*8'
	flap="ib:flap mlx5_3:1 lost its link 3 times in 1h, expected fewer than 3; switch leaf-03 port"
	drain n1 "$flap 1 [ib-check]"
	drain n2 "$flap 2 [ib-check]"
	drain n3 "ticket 4711"
	write_notes <<-END
		n1 loss own mlx5_3:1 3 $(ago 14) $(ago 12) leaf-03 1 4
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
	run -1 user ib-check status 'N[6, 8]' --json
	gives '["warn",2,["n6"],["n[5-7]"],["n6"]]' \
		'[.verdict, .counts.nodes, [.nodes[].node], [.fabric_events[].nodes], [.events[].node]]'
	in_manual '.fabric_events[0]'
	run -0 user ib-check status n7 --since 4h
	[[ $output == "1 node: no finding." ]]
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
	admin scontrol update NodeName=n8 Comment="[ib-check 2 {new}]"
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

		Cannot tell, as their own check cannot: 1 node
		  unreadable: n5
		      5m  mlx5_0:1 cannot be read

		Cannot tell, as their notes are damaged or from a later ib-check: 3 nodes
		  n[6-8]

		Cannot tell, as they have Publish=no: 1 node
		  n9

		Losses during maintenance in the last 7d
		  1 node lost a link at about 06:00: n2

		Link events in the last 7d
		  n10: mlx5_0:1 had 1 error burst, 2 retry failures, the latest at about 06:00
		  new firmware: n10
		  had more events than a note holds: n10

		10 nodes: 1 failing and down, 3 failing in service, 1 unchecked, 3 unreadable, 1 unpublished, 1 with no finding.
		For what to do, run "ib-check explain down".
	END
	for node in n5 n6 n9; do run -3 user ib-check status "$node"; done
	run -0 user ib-check status n10
	shows <<-END
		Link events in the last 7d
		  n10: mlx5_0 got firmware 28.41.1000 at about 06:00
		  n10: mlx5_0:1 ran out of transport retries 2 times at about 06:00
		  n10: mlx5_0:1 had a burst of 900 symbol errors between 06:00 and 06:00
		  had more events than a note holds: n10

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
	(($(wc -l <<<"$output") <= 45 && $(wc -L <<<"$output") <= 160))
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
	run -3 user ib-check status --config /nowhere
	[[ $output == *"/nowhere"*"No such file"* ]]
	configure Colour=red Publish=no
	run -3 user ib-check status
	[[ $output == *"ib-check.conf:1: "*"1 node: 1 unpublished." ]]

	restart_controller PrivateData=nodes
	run -3 user ib-check status
	[[ $output == *"ib-check: Slurm shows nodes only to operators (PrivateData=nodes)" ]]
	stop_controller
	run -3 user ib-check status
	[[ $output == *"ib-check: cannot load the nodes"* ]]
}
