# docs/runbooks.md, step by step, on a cluster with a simulated subnet and imaginary cables. tests/package/deb.bats follows
# its upgrade.
# shellcheck disable=SC2016,SC2034
load ../fabric/suite
load ../cluster/wires
load ../lab/runbook

# Four nodes, two on each leaf, which know their switch ports.
start_site() {
	start_wired 'healthy*4'
	ENTER=(nsenter -t "$(cat "$LAB/init.pid")" -n)
	start_subnet 4/2
	write_simulated
	check n{1..4}

	# The page's ib-check, on that subnet and those cables. Its minute of traffic is cut to a second.
	put /run/site/ib-check '#!/bin/sh' 'PATH=/usr/bin' 'case $1 in' \
		"fabric) cd /run/tmp && SIM_HOST=n1 LD_PRELOAD=$SIM_PRELOAD exec ib-check \"\$@\" ;;" \
		'verify) exec ib-wired "$@" --duration 1s ;;' 'esac' 'exec ib-check "$@"'
	admin chmod +x /run/site/ib-check
}

check() {
	local node
	for node in "$@"; do simulated_health "$node"; done
}

# step NUMBER: of the runbook in $BOOK.
step() {
	local commands
	commands=$(runbook "$BOOK" "$1") || return 99
	admin env PATH=/run/site:/usr/bin bash -e -o pipefail -c "$commands" </dev/null
}

# losses COUNT NODE...: their links are up, and have been lost so many times.
losses() {
	local node
	for node in "${@:2}"; do
		set_port "$LAB/$node" ibsim0:1 "counters/link_downed=$1" "phys_state=5: LinkUp" "state=4: ACTIVE"
	done
}

@test "runbook: a bad cable goes from its ticket to verify, which resumes the node only once it is mended" {
	BOOK="A bad cable"
	start_site
	for count in 1 2 3 3 3; do losses "$count" n2 && check n2; done
	prints n2 drained
	run -0 step 1
	[[ $output == *"Repair ticket"*"ibsim0:1"*"leaf-01 port 2"*Cure* ]]

	wire 0 n2
	run -2 step 3
	prints n2 drained
	wire 20000 n2
	await nothing_left
	run -0 step 3
	check n2 n2
	prints "" drained
}

@test "runbook: a dead switch is named, and its nodes return" {
	BOOK="A dead switch"
	start_site
	admin /run/site/ib-check fabric --save /etc/slurm/fabric.net
	tell 'Unlink "leaf-02"'
	lose_link n3 ibsim0:1 && lose_link n4 ibsim0:1
	check n3 n4 n3 n4
	prints "n3 n4" drained
	run -2 step 1
	[[ $output == "Switches that look dead"*"leaf-02"*"n[3-4]"* ]]
	run -1 step 2
	[[ $output == *"the switch is missing"* ]]

	stop_sim
	ENTER=(nsenter -t "$(cat "$LAB/init.pid")" -n)
	start_subnet 4/2
	losses 1 n3 n4
	check n3 n4
	run -0 step 2
	run -0 step 3
	prints "" drained
}

@test "runbook: planned work drains nothing, and swapped cables are found" {
	BOOK="Planned work"
	# shellcheck disable=SC2317
	cable() {
		tell 'Unlink "n3"[1]' && tell 'Unlink "n4"[1]'
		tell "Link \"$1\"[1] \"leaf-02\"[1]" && tell "Link \"$2\"[1] \"leaf-02\"[2]"
		signal_sm KILL && start_sm
	}
	start_site
	run -0 step 1
	await prints 'n[3-4]' admin sinfo -h -t maint -o %N
	lose_link n3 ibsim0:1
	check n3 n3
	prints "" drained
	run -2 step 3

	cable n4 n3
	run -1 step 2
	[[ $output == *"is swapped with n3"* ]]
	cable n3 n4
	run -0 step 2
	losses 6 n3
	check n3 n4
	run -0 step 3
	await prints "" admin sinfo -h -t maint -o %N
	check n3 n3
	prints "" drained
}

@test "runbook: a new rack is described, tested, repaired and opened" {
	BOOK="A new rack"
	start_site
	run -0 step 1
	run -0 --separate-stderr step 2
	[[ $output == *"NodeName=n[3-4] Ports=1"* ]]
	configure "$output"
	wire 8000 n3
	run -2 step 3
	has 'n3  fail: slow: .* \(drained\)'
	has 'n4  ok: .*'
	wire 20000 n3
	await nothing_left
	run -0 step 4
	[[ $output == *"Repair ticket"* ]]
	has 'n3  ok: .* \(resumed\)'
	run -0 step 5
	admin grep -q '"n4 ibsim0"' /etc/slurm/fabric.net
	user srun -w 'n[3-4]' true
}

@test "runbook: new firmware warns no user until the roll-out is over" {
	BOOK="New firmware"
	flash() { echo "$2" >"$LAB/$1/sys/class/infiniband/ibsim0/fw_ver" && check "$1"; }
	start_site
	run -0 step 1
	for node in n{1..3}; do flash "$node" 20.43.1014; done
	check n4
	run -0 step 2
	[[ $output == *Noted*"firmware: n4"* ]]
	run -0 user srun -w n4 true
	[[ $output != *firmware* ]]

	flash n4 20.43.1014
	run -0 step 2
	[[ $output != *Noted* ]]
	run -0 step 3
	flash n4 20.39.1002
	run -0 user srun -w n4 true
	[[ $output == *"warning: ib:firmware"* ]]
}
