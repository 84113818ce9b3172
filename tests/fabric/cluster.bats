#!/usr/bin/env bats
# The prolog, the health check and --drain on real Slurm daemons, which share the simulated subnet.
load suite

@test "a healthy job start sends no MAD, and a health check does" {
	start_both healthy 3
	count_mads
	run -0 user srun true
	prints 0 mads_sent
	simulated_health n1
	(($(mads_sent) > 0))
}

@test "a job's start drains a narrow link with its switch port in the reason" {
	# A loaded machine can use up the 200 ms, and the drain then rightly goes without.
	drains_with_switch() {
		admin scontrol update NodeName=n2 State=RESUME 2>/dev/null || true
		user srun -w n2 true || true
		prints "ib:narrow ibsim0:1 is 1X SDR 2.5 Gb/s, expected 4X; switch leaf-01 port 2; fw 28.40.1000 [ib-check]" reason_of n2
	}
	start_both "healthy narrow" 3 n2=1xSDR
	await drains_with_switch
}

@test "a fabric that never answers does not keep a narrow link from its drain" {
	start_both narrow 3
	kill -STOP "$SIM_PID"
	run user srun true
	[[ $(reason_of n1) == "ib:narrow ibsim0:1 is 1X SDR 2.5 Gb/s, expected 4X; fw "* ]]
}

@test "jobs are warned of a dead subnet manager until it is back, and nothing is drained" {
	start_both "healthy*2" 3
	signal_sm KILL
	simulated_health n2
	simulated_health n2
	run -0 user srun -w n2 true
	[[ $output == *ib:no-sm* ]]
	prints "" drained

	start_sm
	await prints "" bash -c "'$LAB_TOOLS/cluster' user srun -w n2 true 2>&1"
}

@test "a job's start trusts the last list of providers only while their folders are unchanged" {
	warns() { [[ $(user srun true 2>&1) == *"$1"* ]]; }
	start_cluster healthy
	admin cp /etc/libibverbs.d/mlx5.driver /run/tmp
	admin touch /etc/libibverbs.d/mlx5.driver
	run -0 user srun true
	[[ -z $output ]]

	admin truncate -s 0 /etc/libibverbs.d/mlx5.driver
	await idle_nodes_are 1
	run -0 user srun true
	[[ -z $output ]]
	health n1
	warns "ib:verbs ibsim0 is ACTIVE but libibverbs does not list it, expected its installed provider to take it"

	admin cp /run/tmp/mlx5.driver /etc/libibverbs.d
	await idle_nodes_are 1
	run -0 user srun true
	[[ -z $output ]]
	admin rm /etc/libibverbs.d/mlx5.driver
	warns "expected /etc/libibverbs.d/mlx5.driver; install ibverbs-providers"
}

@test "a provider that cannot be loaded is told from one that is missing, in a capture too" {
	local provider
	provider=$(echo /usr/lib/*/libibverbs/libmlx5-*.so)
	start_cluster healthy
	admin ln -sf /etc/passwd "$provider"
	run -0 user srun true
	[[ $output == *"its installed provider cannot be loaded (libibverbs/${provider##*/}: invalid ELF header)"* ]]
	[[ $output != *"install ibverbs"* ]]
	run -0 user srun sh -c 'ib-check capture /run/tmp/node.tar.gz; ib-check --root /run/tmp/node.tar.gz >&2; true'
	[[ $(grep -c '^  verbs: .*invalid ELF header' <<<"$output") == 1 ]]

	admin ln -sf libgone.so.1 "$provider"
	run -0 user srun true
	[[ $output == *"expected its provider libmlx5-rdmav*.so; install ibverbs-providers"* ]]
}

@test "--drain follows each host's config, and leaves alone an admin's drain and what Slurm does not know" {
	start_both "healthy*7" 10 n{2,3,4,5,6,7,8,9,10}=1xSDR "n7:=n7 HCA-1" "n9:=n[1-7] ibsim0" "n10:=n1,n6 ibsim0"
	configure "MaxDrained=0" "NodeName=n3 Action=observe" "NodeName=n5 Warn=narrow" "NodeName=n6 Ports=2" "NodeName=n7 Ignore=mlx5_0"
	admin scontrol update NodeName=n4 State=DRAIN Reason=mine
	run -2 sweep_cluster
	prints n4 drained

	run -2 sweep_cluster --drain --json
	prints "n2 n4" drained
	prints "ib:narrow ibsim0:1 is 1X SDR 2.5 Gb/s, expected 4X; switch leaf-01 port 2 [ib-check]" reason_of n2
	prints mine reason_of n4
	is '.findings[:3][].drain' "drained not drained: Action=observe not drained: an admin has drained it"
	await prints 8 grep -c 'after a sweep' "$LAB/syslog"
	logged 'node n2: drained the node after a sweep: ib:narrow'
}

@test "--drain keeps to MaxDrained, and the host's health check lifts the drain after the repair" {
	start_both "healthy narrow*2" 3 n2=1xHDR n3=1xHDR
	configure "MaxDrained=1 ResumeAfter=0"
	tables=$(calls_of NODE_INFO)
	run -2 sweep_cluster --drain
	await prints $((tables + 2)) calls_of NODE_INFO # before and after the one drain, and none for the host past the cap
	[[ $output == *"n3 ibsim0:1"*"not drained: MaxDrained is reached"* ]]
	prints n2 drained

	simulated_health n2
	simulated_health n2
	write_tree healthy "$LAB/n2"
	simulated_health n2
	prints "" drained
}

@test "--drain blames no host for a missing subnet manager" {
	NO_SM=1 start_both "healthy*2" 2
	run -2 sweep_cluster --drain
	[[ $output == *"not drained: it is the subnet manager that is missing"* ]]
	prints "" drained
}

@test "--drain takes a host that a live subnet manager leaves in INIT, unless it has another port" {
	start_both "healthy*3" 4 "n4:=n3 ibsim1"
	for host in n2 n3; do
		tell "Unlink \"$host\"[1]"
		tell "ReLink \"$host\"[1]"
	done
	run -2 sweep_cluster --drain --json
	is '.findings[] | .host, .code, .severity, .drain' "n2 init fail drained n3 init warn null"
	prints n2 drained
}

@test "libibverbs lists every kind of adapter that the lab has" {
	start_cluster healthy
	for case in true-scale omni-path efa phantom-port only-second-port-cabled roce-bond nvlink-management-and-storage; do
		python3 "$LAB_TOOLS/mktree.py" "$LAB_TOOLS/cases.toml" "$case" "$LAB/n1"
		run -0 on n1 ib-check
	done
	admin rm /etc/libibverbs.d/mlx5.driver
	run -1 on n1 ib-check --json
	is '[.findings[].port] | length, any(startswith("mezz"))' "10 false"
}

# Two leaves of four hosts. MaxDrained is set high, so that it spares nobody.
start_two_leaves() {
	start_both "healthy*8" 8/4
	configure MaxDrained=8 ResumeAfter=0
	round
}

round() {
	local node
	for node in n{1..8}; do simulated_health "$node"; done
}

lost_links() {
	local node
	for node in "${@:2}"; do set_port "$LAB/$node" ibsim0:1 "counters/link_downed=$1"; done
}

@test "three reboots of a switch drain nobody and show under its name, while bad cables are drained" {
	start_two_leaves
	for reboot in 1 2 3; do
		lost_links "$reboot" n{1..4} n6
		lost_links $((2 * reboot)) n2
		round
	done
	round
	prints "n2 n6" drained
	[[ $(reason_of n2) == "ib:flap ibsim0:1 lost its link "*"switch leaf-01 port 2"* ]]
	run -2 user ib-check status
	[[ $output == *"switch leaf-01: 4 of its 4 hosts lost links "*"at about "*"n[1-4]"* && $output != *"leaf-02: "?" of"* ]]
}

@test "hosts whose switch is down are drained, and those that come back with it return by themselves" {
	start_two_leaves
	for node in n{1..4}; do lose_link "$node" ibsim0:1; done
	round; round
	prints "n1 n2 n3 n4" drained
	for node in n{1..3}; do set_port "$LAB/$node" ibsim0:1 "phys_state=5: LinkUp" "state=4: ACTIVE"; done
	round
	prints n4 drained
}

@test "planned work on one cable drains nothing, by a node or by a sweep" {
	start_both "healthy*3" 3 n2=1xSDR
	simulated_health n3
	admin scontrol create reservation StartTime=now Duration=60 Users=root Flags=MAINT Nodes='n[2-3]'
	await prints 'n[2-3]' admin sinfo -h -t maint -o %N
	run -2 sweep_cluster --drain
	[[ $output == *"not drained: it is under a MAINT reservation"* ]]
	lost_links 3 n3
	simulated_health n3; simulated_health n3
	prints "" drained
	await logged "n3: link event: ibsim0:1 lost its link 3 times .*switch leaf-01 port 3.*under maintenance"
}

@test "--drain takes a switch's hosts that wait in INIT, up to MaxDrained" {
	start_both "healthy*4" 4
	for host in n2 n3 n4; do
		tell "Unlink \"$host\"[1]"
		tell "ReLink \"$host\"[1]"
	done
	run -2 sweep_cluster --drain
	[[ $output == *"n4 ibsim0:1"*"not drained: MaxDrained is reached"* ]]
	prints "n2 n3" drained
}
