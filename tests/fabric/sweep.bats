#!/usr/bin/env bats
# ib-check fabric
load suite

# watch_while COMMAND...: a watch whose second sweep comes after the command, however slow the machine.
watch_while() {
	local pid status=0
	# shellcheck disable=SC2016
	at n2 -- sh -c 'echo $$ >watch.pid && LD_PRELOAD=$0 exec "$@"' "$SIM_PRELOAD" \
		"$IB_CHECK" fabric --config "$CONFIG" --watch 4s ${FORMAT:+"$FORMAT"} 2>"$SIM/progress" &
	await grep -qs 'Watching the counters of .* left' "$SIM/progress"
	pid=$(cat "$SIM/watch.pid")
	kill -STOP "$pid"
	"$@"
	kill -CONT "$pid"
	wait $! || status=$?
	rm "$SIM/progress"
	return "$status"
}

@test "the narrow-link incident's fabric has exactly its 8 bad links" {
	start_subnet incident
	run -2 sweep
	[[ $output == *"answers at LID 1 (n1 ibsim0)"*"11 hosts with 11 adapters, 1 switch"*"11 up, 2 switch ports without"* ]]
	[[ $(awk '/fail: narrow: is 1X SDR/ { print $1, $3, $4 }' <<<"$output") == "$(for i in {4..11}; do echo "n$i leaf-01 $i"; done)" ]]
	[[ $(grep -c leaf-01 <<<"$output") == 8 ]]
}

@test "a healthy tree with split ports is ok, and is counted as ibnetdiscover counts it" {
	start_subnet 100 n50=2xHDR "n9:=n8 ibsim1"
	run -0 sweep --json
	is '.verdict, .hosts, .links, (.findings | length), .unread_ports' "ok 99 108 0 0"
	is '.adapters, .switches' "$(at n2 ibnetdiscover | awk '/^Ca/ { a++ } /^Switch/ { s++ } END { print a, s }')"
}

@test "a narrow link between switches is listed once, from wherever it is seen" {
	start_subnet 70 leaf-02=1xHDR
	for host in n2 n40 spine-01; do
		run -2 at "$host" "$IB_CHECK" fabric --config "$CONFIG" --json
		is '.findings[] | .code, .host, (["\(.node):\(.node_port)", "\(.switch):\(.switch_port)"] | sort[])' \
			"narrow null leaf-02:33 spine-01:3"
	done
}

@test "a subnet manager that never started, was killed or hangs is found" {
	start_sim 3
	run -2 sweep --json
	is '.sm.answers, .findings[].state' "false INIT INIT INIT"
	start_sm
	run -0 sweep
	signal_sm STOP
	run -1 sweep
	[[ $output == *"no-sm: ibsim0:1 gets no answer from the subnet manager at LID 1"* ]]
	signal_sm KILL
	run -1 sweep
}

@test "a host that does not answer is unknown" {
	start_subnet 5
	tell 'Error "n5" 100'
	run -3 sweep --json
	is '.findings[] | .code, .switch_port, .node' "unreadable 5 null"
}

@test "two adapters with one GUID are not taken for one" {
	start_subnet 4
	tell 'Guid "n4" 0x100004'
	run -3 sweep --json
	is '.findings[] | .switch_port, .message' "4 leads to a node with another's GUID, expected one of its own"
}

@test "each host is judged under its own lines of the config" {
	start_subnet incident "n3:=n8 ibsim1"
	printf '%s\n' "NodeName=n4 Off=narrow" "NodeName=n5 Warn=narrow" "NodeName=n6 Ignore=ibsim0" \
		"NodeName=n7 Exclude=ibsim0:1" "NodeName=n[8-9] Ports=1 Rate=200" >"$CONFIG"
	run -2 sweep --json
	is '.findings[] | "\(.host)=\(.severity)"' "n9=fail n10=fail n11=fail n5=warn n8=note"
}

@test "a watch reports the counters that rose, and clears none" {
	start_subnet 4
	set_counter n3 1 SymbolErrorCounter=100
	set_counter n4 1 PortRcvErrors=9
	run -0 watch_while set_counter n3 1 SymbolErrorCounter=107
	[[ $output == *"n3 ibsim0:1, from leaf-01 port 3: symbol errors +7"$'\n'"Errors come in bursts"* ]]
	[[ $output != *n4* ]]
	run -0 sweep --json
	is '.counters[].totals[]' "107 9"
}

@test "a link that is lost, or flaps, during a watch fails" {
	lose_and_flap() { tell 'Unlink "n4"[1]' && set_counter leaf-01 3 LinkDownedCounter=3; }
	start_subnet 4
	FORMAT=--json run -2 watch_while lose_and_flap
	is '.findings[] | .code, .host, .switch_port' "down n4 4 flap n3 3"
}

@test "a watch holds each host to its own limit for flaps" {
	flap_both() { set_counter leaf-01 3 LinkDownedCounter=1 && set_counter leaf-01 4 LinkDownedCounter=4; }
	start_subnet 4
	printf '%s\n' "NodeName=n3 FlapsPerHour=1" "NodeName=n4 FlapsPerHour=5" >"$CONFIG"
	FORMAT=--json run -2 watch_while flap_both
	is '.findings[] | .code, .host' "flap n3"
}

@test "the picture has the bad links in red and no other" {
	start_subnet 70 n7=1xSDR leaf-02=1xHDR
	run -2 sweep --dot
	output=$(dot -Tjson <<<"$output")
	is '[.edges[] | select(.color == "red").label] | sort[]' "port 3 to 33: narrow, 1X HDR port 7: narrow, 1X SDR"
	is '[.objects[].label | select(test("sound"))] | sort[]' "31 sound hosts 32 sound hosts 6 sound hosts"
}

@test "descriptions stay text in the table, the JSON and the picture" {
	start_subnet incident $'n4:=\e[31m(id) %s%n\xff\\' 'n5:=<b>&amp\N' "n6:=MT4129 ConnectX7 Mellanox Technologies"
	run -2 sweep
	[[ $output == *'\x1b[31m(id) %s%n\xff\ port 1'* && $output != *$'\e'* ]]
	run -2 sweep --json
	is '.findings[:3][] | .node, .host' '\x1b[31m(id) %s%n\xff\ null <b>&amp\N null 0x000000000010000a null'
	run -2 sweep --dot
	output=$(dot -Tjson <<<"$output")
	is '.objects[]._ldraw_[].text // empty | select(test("id|amp"))' '\x1b[31m(id) %s%n\xff\ <b>&amp\N'
}

@test "sweeps give their seats in the simulator back" {
	start_subnet 3
	for _ in {1..12}; do
		run -0 sweep ibsim0:1
	done
}

@test "a sweep that cannot be made says why, with status 3" {
	start_subnet 3
	refuses() { run -3 sweep "${@:2}" && [[ $output == "ib-check: "*"$1"* ]]; }
	refuses "no such InfiniBand port" mlx5_9:1
	refuses "not a device or a port" ibsim0:one
	refuses "a time from 1s to 1d" --watch soon
	refuses "choose one" --json --dot
	SLURM_CONF=$CONFIG refuses "slurm.conf" --drain
	tell 'Unlink "n2"[1]'
	refuses "ibsim0:1 is DOWN"
}
