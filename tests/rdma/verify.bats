#!/usr/bin/env bats
# ib-check verify, with real traffic. tests/cluster has its guards and its endings.
# shellcheck disable=SC2016
load suite

@test "verify holds a node whose repair did not work, and resumes it after one that did" {
	run -0 guest '
		echo Timeout=10s ResumeAfter=1ms >/etc/slurm/ib-check.conf
		scontrol update NodeName=n2 State=DRAIN Reason="ib:down n2r1:1 is DOWN [ib-check]"
		cut_off n2r1
		ib-check verify --duration 4s || echo "status $?"
		for _ in 1 2 3; do on n2 env SLURMD_NODENAME=n2 /usr/libexec/ib-check/health; done
		echo "drained: $(reasons)"'
	blames 'n2  fail: unreachable: n2r1:1 no answer from .* \(stays drained, with this reason\)'
	has 'status 2'
	has 'drained: n2 ib:unreachable n2r1:1 no answer from .*verify.*'

	run -0 guest '
		mend && await all_idle
		echo Timeout=10s >/etc/slurm/ib-check.conf
		ib-check verify --duration 4s n2
		echo "drained: $(reasons)"'
	has 'n2  ok: 2 ports passed, the slowest at [0-9.]+ Mb/s \(resumed\)'
	has 'drained: '
}

@test "verify --idle drains a node with a lossy link" {
	run -0 guest '
		echo Timeout=10s >/etc/slurm/ib-check.conf
		lossy n4r1 20
		ib-check verify --idle --duration 4s || echo "drained: $(reasons)"'
	has 'n4  fail: (slow|unreachable|mtu): n4r1:1 .* \(drained\)'
	(($(grep -c '^n.  ok: ' <<<"$output") == 3))
	has 'drained: n4 ib:.*'
}

@test "verify finds a rack that is slow throughout by --min-rate, and leaves an admin's drain alone" {
	run -0 guest '
		echo Timeout=10s >/etc/slurm/ib-check.conf
		scontrol update NodeName=n1 State=DRAIN Reason=fan
		shape $((FULL_RATE / 2)) "${PORTS[@]}"
		ib-check verify --duration 4s n1
		await all_idle
		ib-check verify --idle --duration 4s --min-rate 0.003 || echo "status $?"
		echo "drained: $(reasons)"'
	has "n1  ok: 2 ports passed, .* \(another's drain is left as it is: fan\)"
	for node in n2 n3 n4; do
		has "$node  fail: slow: ${node}r0:1 did [0-2]\.. Mb/s, expected at least 3.0 Mb/s, but the fault may be a partner's"
	done
	has 'status 2'
	has 'drained: n1 fan'
}
