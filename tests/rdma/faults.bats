#!/usr/bin/env bats
# Faults that leave a port ACTIVE, found by a user's ping-pong. PASSES is how often healthy nodes are tested.
load suite

CUT='fail: unreachable: no answer from n. or n., which reach each other'
MTU='fail: mtu: small packets reach n. and n., but not those of 4096 bytes, with which they reach each other'
SLOW='slow: [0-9.]+ Mb/s( inbound| outbound)?, expected about [34]\.. Mb/s like . other ports'

@test "healthy nodes pass, in two rounds that cross the leaf switches" {
	for _ in $(seq "${PASSES:-1}"); do
		run -0 guest 'pingpong 4 --json'
		jq -e '.verdict == "ok" and .rounds == 2 and (.ports | length) == 8' <<<"$output"
		jq -e '.ports | all(.sound and .mtu == 4096 and .round_trip_us > 0 and .sent > 0 and .received > 0)' <<<"$output"
		jq -e '.ports | all(.subnet == "198.18.\(.rail).0/24")' <<<"$output"
		jq -e '.ports[0] | .leaf == "leaf0" and .partners == ["n2", "n4"]' <<<"$output"
	done
}

@test "a cut port is named, among an odd number of nodes" {
	run -2 guest 'cut_off n2r1; pingpong 3 --quick'
	blames "n2 n2r1:1  $CUT"
	has '5 of 6 ports are sound. To avoid the rest: --exclude=n2'
}

# bats test_tags=long
@test "a switch port with a low MTU is named" {
	run -2 guest 'low_mtu n1r0; pingpong 4 --quick --json'
	jq -e '[.findings[] | [.node, .port, .code, .severity]] == [["n1", "n1r0:1", "mtu", "fail"]]' <<<"$output"
	jq -e '.exclude_nodes == "n1"' <<<"$output"
}

# bats test_tags=long
@test "a port that loses 5% of its packets is named" {
	run ! guest 'lossy n4r1; pingpong 4'
	blames "n4 n4r1:1  (warn|fail): $SLOW"
}

# bats test_tags=long
@test "a port at a quarter of the rate is named" {
	run -2 guest 'quarter_rate n3r0; pingpong 4'
	blames "n3 n3r0:1  fail: $SLOW"
}

@test "a cut port and a low MTU are both named, on one rail" {
	run -2 guest 'cut_off n2r1; low_mtu n3r1; pingpong 4 --quick'
	blames "n2 n2r1:1  $CUT" "n3 n3r1:1  $MTU"
	has '6 of 8 ports are sound. To avoid the rest: --exclude=n\[2-3\]'
}

@test "a lossy port and a slow one are both named" {
	run -2 guest 'lossy n2r1; quarter_rate n3r0; pingpong 4'
	blames "n2 n2r1:1  (warn|fail): $SLOW" "n3 n3r0:1  fail: $SLOW"
}

@test "two separate fabrics are two groups, and nobody is blamed" {
	run -2 guest 'island n1r1 n2r1; pingpong 4 --quick'
	blames 'fail: unreachable: the rail of n1r1:1 is in 2 groups, .*: n\[1-2\] and n\[3-4\]'
	[[ $output != *--exclude* ]]
}

@test "nodes that disagree are named: another MTU, a rail too few, and no provider" {
	run -2 guest '
		ip link set n1r0 mtu 1500
		echo "NodeName=n2 Exclude=n2r1" >/etc/slurm/ib-check.conf
		on n4 mount -t tmpfs none /etc/libibverbs.d
		trap "on n4 umount /etc/libibverbs.d" EXIT
		pingpong 4 --quick'
	blames 'n1 n1r0:1  warn: mismatch: has an MTU of 1024, expected 4096 like 2 other ports' \
		'n2  warn: mismatch: has 1 port for jobs, expected 2 like n.' \
		'n4 n4r0:1  fail: verbs: .*install ibverbs-providers.*' 'n4 n4r1:1  fail: verbs: .*install ibverbs-providers.*'
}

# bats test_tags=long
@test "the job's own ports and MTU are the ones tested" {
	run -0 guest 'cut_off n1r1; low_mtu n2r0; NCCL_IB_HCA=n1r0,n2r0 UCX_IB_PATH_MTU=1024 pingpong 2 --quick'
	has 'Median of .*, MTU 1024.'
	has '2 of 2 ports are sound.'
}
