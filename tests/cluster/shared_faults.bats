# Faults that many hosts share, and planned work. No MADs are answered here, so a node knows no switch unless told.
load suite

ALL=(n{1..6})

# each COMMAND [ARGUMENT]: for n1 to n5, which share a switch.
each() {
	local node
	for node in n{1..5}; do "$1" "$node" "${@:2}"; done
}

start_known() {
	start_cluster one-rail*6
	configure ResumeAfter=0 "$@"
	health "${ALL[@]}"
}

two_rounds() {
	health "${ALL[@]}"; health "${ALL[@]}"
}

is_ok() {
	on "$1" ib-check >/dev/null
}

begin_maintenance() {
	admin scontrol create reservation ReservationName=work StartTime=now Duration=60 Users=root Flags=MAINT Nodes="$1"
	await prints "$1" admin sinfo -h -t maint -o %N
}

# learn_switches NODE HOSTS: what MADs would have told the node, with a leaf of so many hosts for each rail.
learn_switches() {
	awk -v port="${1#n}" -v hosts="$2" '{ print } /^port/ {
		printf "switch\tname=leaf-%d\tport=%d\thosts=%d\n", rail++, port, hosts }' "$LAB/$1/state/history" >"$LAB/history"
	mv "$LAB/history" "$LAB/$1/state/history"
}

@test "a dead switch's nodes are drained up to the cap, and return by themselves" {
	start_known MaxDrained=4
	each lose_link
	two_rounds
	each health
	prints 4 wc -w < <(drained)
	run -2 user ib-check status
	[[ $output == *"as MaxDrained is reached: 1 node"* ]]
	each mend_link; each bounce
	health "${ALL[@]}"
	prints "" drained
}

@test "reboots of a switch that is half storage hosts drain nobody for flap, even if it is long away" {
	start_known MaxDrained=6
	each learn_switches 10
	for reboot in 1 2 3 4; do
		if ((reboot % 2)); then
			each lose_link
			two_rounds
			each mend_link
		fi
		each bounce "$reboot"
		two_rounds
		prints "" drained
		each is_ok
	done
	run -1 logged 'reason: ib:flap|drained the node: ib:flap'
	run -1 user ib-check status
	[[ $output == "Switches that kept losing their links"*"leaf-0: 4 times"*"Fabric events"*"leaf-0"*"n[1-5]"* ]]
}

@test "nor do they on eight rails, whose exhausted retries do not push the losses out of a note" {
	start_cluster eight-rails*3
	for reboot in 0 1 2 3 4; do
		for node in n{1..3}; do
			for rail in mlx5_{0..7}; do
				mkdir -p "$LAB/$node/sys/class/infiniband/$rail/ports/1/hw_counters"
				set_port "$LAB/$node" "$rail:1" {counters/link_downed,hw_counters/req_transport_retries_exceeded}="$reboot"
			done
		done
		health n{1..3}; health n{1..3}
		((reboot > 0)) || for node in n{1..3}; do learn_switches "$node" 3; done
	done
	run -1 logged 'drained the node'
	is_ok n1
}

@test "a cable that loses its link more often than the others is drained, and so is one that stays down" {
	start_known
	each bounce 3
	bounce n2 6
	lose_link n4
	two_rounds
	prints "n2 n4" drained
	[[ $(reason_of n2) == "ib:flap mlx5_0:1 lost its link 3 times"* && $(reason_of n4) == "ib:down "* ]]
}

@test "one other node is no excuse, and losses that others share later lift no drain" {
	start_known
	bounce n1 3; bounce n2 3
	two_rounds
	prints "n1 n2" drained
	for node in n3 n4 n5; do bounce "$node" 3; done
	two_rounds
	prints "n1 n2" drained

	health_after 3700 n1
	prints n2 drained
	logged "n1: undrained the node, as its link has not been lost so often lately"
}

@test "a job that starts on a node whose losses were shared runs there unwarned" {
	start_known
	each bounce 3
	health n{2..6}
	run -0 user srun --ib-check=strict -w n1 true
	[[ -z $output ]]
	prints "" drained
}

@test "under Action=observe shared losses are no flap either" {
	start_known Action=observe
	each bounce 3
	two_rounds
	each is_ok
}

@test "three failovers of the subnet manager, each met by a job, leave no lasting drain" {
	start_cluster one-rail*2
	configure ResumeAfter=0
	health n1
	for _ in 1 2 3; do
		set_port "$LAB/n1" mlx5_0:1 "state=2: INIT"
		user srun -w n1 true
		prints n1 drained
		mend_link n1; health n1
		prints "" drained
	done
}

@test "neither planned work nor the frozen notes of nodes that are off excuse another node" {
	start_known
	begin_maintenance 'n[1-2]'
	each lose_link
	health "${ALL[@]}"
	admin scontrol update 'node=n[3-4]' state=down reason='powered off'
	health n1 n2 n5 n6
	prints n5 drained
}

@test "under a MAINT reservation nothing is drained, and its losses never count" {
	start_known
	begin_maintenance 'n[1-2]'
	lose_link n1
	set_port "$LAB/n2" mlx5_0:1 "rate=2.5 Gb/sec (1X SDR)"
	two_rounds
	prints "" drained
	run -2 user ib-check status
	[[ $output == *"under a MAINT reservation: 2 nodes"* ]]
	mend_link n1; bounce n1 4
	health n1
	admin scontrol delete ReservationName=work
	bounce n1 6
	two_rounds
	is_ok n1
	prints n2 drained
	bounce n1 7
	two_rounds
	prints "n1 n2" drained
}

@test "the health check logs once that it would drain, or that MaxDrained is reached" {
	start_cluster no-subnet-manager*2
	configure 'NodeName=n1 Action=observe' 'NodeName=n2 MaxDrained=0'
	for _ in 1 2 3 4; do health n1 n2; done
	prints 1 grep -c 'n1: would drain' "$LAB/syslog"
	prints 1 grep -c 'n2: did not drain' "$LAB/syslog"
	run -2 user ib-check status
	[[ $output == *"as MaxDrained is reached: 1 node"* ]]
}
