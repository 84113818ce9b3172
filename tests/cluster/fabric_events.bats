# Losses that many hosts share, and planned work. No MADs are answered here, so no node knows its switch.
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

@test "three reboots of a switch drain nobody, seen while it is down or only afterwards" {
	start_known Ports=1
	for reboot in 1 2 3 4; do
		if ((reboot % 2)); then
			each lose_link
			two_rounds
			run -2 user ib-check status
			[[ $output == *"as the fault is the fabric's: 5 nodes"* ]]
			each mend_link
		fi
		each bounce "$reboot"
		two_rounds
		each is_ok
	done
	run -1 logged ': drained the node'
	run -0 user ib-check status
	[[ $output == *"Fabric events"*"n[1-5]"* ]]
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

@test "no more hosts than MaxDrained allows are no fabric event" {
	start_known
	bounce n1 3; bounce n2 3
	two_rounds
	prints "n1 n2" drained
}

@test "a drain by the first to see the event is lifted when the others tell of it, and is not counted" {
	start_known ResumeAfter=1h
	for reboot in 1 2 3; do
		each lose_link
		user srun -w n1 true || true
		[[ $(reason_of n1) == "ib:down "* && $(reason_of n1) != *"by hand"* ]]
		health n{2..6}
		health n1
		prints "" drained
		each mend_link
		each bounce "$reboot"
		two_rounds
	done
	logged "node n1: undrained the node, as other hosts shared its loss"
	each is_ok
}

@test "a job that starts on a node whose losses were shared runs there unwarned" {
	start_known
	each bounce 3
	health n{2..6}
	run -0 user srun --ib-check=strict -w n1 true
	[[ -z $output && -z $(drained) ]]
}

@test "under Action=observe shared losses are no flap either" {
	start_known Action=observe
	each bounce 3
	two_rounds
	each is_ok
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
