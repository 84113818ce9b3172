#!/usr/bin/env bats
# What one node learns by asking the fabric.
load suite

@test "a narrow link's reason names the switch port and the firmware" {
	start_subnet incident
	write_tree narrow "$ROOT"
	run -2 look n7 --deep --json
	is .reason "ib:narrow ibsim0:1 is 1X SDR 2.5 Gb/s, expected 4X; switch leaf-01 port 7; fw 28.40.1000 [ib-check]"
	is '.ports[0] | .switch, .switch_port, .sm' "leaf-01 7 ok"
}

@test "a dead link's reason names the switch port that it had" {
	start_subnet 3
	write_tree healthy "$ROOT"
	run -0 look n3 --deep
	[[ $output == *"ibsim0:1: on switch leaf-01 port 3; the subnet manager answers."* ]]

	tell 'Unlink "n3"[1]'
	set_port "$ROOT" ibsim0:1 "phys_state=2: Polling" "state=1: DOWN"
	run -2 look n3 --json
	is '.reason | test("^ib:down ibsim0:1 .*; switch leaf-01 port 3; fw ")' true
}

@test "a subnet manager that never started is found, and so is the switch port" {
	start_sim 3
	write_tree in-init "$ROOT"
	run -2 look n3 --deep --json
	is '.findings[].code, .ports[0].switch_port' "init no-sm 3"

	start_sm
	set_port "$ROOT" ibsim0:1 "state=4: ACTIVE"
	run -0 look n3
}

@test "a killed subnet manager is a warning that stands until one answers" {
	start_subnet 3
	write_tree healthy "$ROOT"
	signal_sm KILL
	run -1 look n3 --deep --json
	is '.findings[] | .code, .message' "no-sm gets no answer from the subnet manager at LID 1, expected one"
	run -1 look n3

	start_sm
	run -0 look n3 --deep
	run -0 look n3
}

@test "a hung subnet manager is a warning" {
	start_subnet 3
	write_tree healthy "$ROOT"
	signal_sm STOP
	run -1 look n3 --deep --json
	is '.findings[].code' no-sm
}

@test "a silent switch, as under an M_Key, changes no verdict and accuses no manager" {
	start_subnet 3
	write_tree healthy "$ROOT"
	tell 'Error "leaf-01" 100'
	run -0 look n3 --deep
	[[ $output == *"the fabric could not be asked"* ]]
}

@test "a query that never returns changes no verdict" {
	start_subnet 3
	write_tree healthy "$ROOT"
	kill -STOP "$SIM_PID"
	run -0 look n3 --deep --json
	is '.ports[0].switch' null
}

@test "two lanes are a warning where both ends have four enabled, and not on a split port" {
	start_subnet 4 n4=2xHDR
	write_tree two-lanes "$ROOT"
	run -1 look n3 --deep --json
	is '.findings[] | .code, .message' "narrow is 2X HDR 100 Gb/s, expected 4X as both ends have it enabled"
	run -0 look n4 --deep --json
	is '.ports[0].enabled_width' 2
}

@test "errors that only the switch counts fail the link" {
	start_subnet 3
	write_tree healthy "$ROOT"
	set_counter leaf-01 3 SymbolErrorCounter=5000
	run -0 look n3 --deep --json
	is '.ports[0].switch_counters.symbol_error' 5000

	set_counter leaf-01 3 SymbolErrorCounter=9000
	run -2 later 600 look n3 --deep --json
	is '.reason | test("^ib:errors ibsim0:1 had 4000 symbol errors at the switch in 1[0-9]m")' true
	run -2 later 601 look n3
}

@test "no MAD goes to a port that cannot take one, nor under Mads=no, nor without --deep" {
	start_subnet 3
	count_mads
	for case in ethernet omni-path multi-plane; do
		write_tree "$case" "$ROOT"
		run -0 look n3 --deep
	done
	write_tree narrow "$ROOT"
	run -2 look n3
	echo "Mads=No" >"$CONFIG"
	run -2 look n3 --deep
	run -3 sweep
	[[ $output == *Mads=no* ]]
	prints 0 mads_sent

	: >"$CONFIG"
	run -2 look n3 --deep
	(($(mads_sent) > 0))
}

@test "a switch's description cannot add a part to the reason" {
	start_subnet incident $'leaf-01:=MF0;a; fw 1\e[2J\xff'
	write_tree narrow "$ROOT"
	run -2 look n4 --deep --json
	is '.reason | split(";")[1:][]' ' switch a, fw 1\x1b[2J\xff port 4  fw 28.40.1000 [ib-check]'
	run -2 --separate-stderr look n4 --json
	is '.ports[0].switch' 'a, fw 1\x1b[2J\xff'
}

@test "the repair ticket names the switch port, also once the link is dead" {
	start_subnet 3
	write_tree healthy "$ROOT"
	look n2 --deep
	set_port "$ROOT" ibsim0:1 "state=1: DOWN" "phys_state=2: Polling"
	run -0 look n2 explain
	[[ $output == *"Repair ticket for ibsim0:1"*"Switch         leaf-01 port 2" ]]
}
