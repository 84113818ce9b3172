#!/usr/bin/env bats
# The steering, on real traffic.
# shellcheck disable=SC2016
load suite

@test "Open MPI over UCX sends nothing through the rail of its choice once that is excluded" {
	# The late rank proves allreduce.c's fence: without that, this hangs every time, and any run now and then.
	run -0 guest 'LATE_RANK=0 allreduce'
	has '2 ranks sum to 3'
	has 'packets: [1-9][0-9]* on rail 0, [0-9]* on rail 1'

	run -0 guest 'echo "Exclude=n1r0,n2r0" >/etc/slurm/ib-check.conf; allreduce'
	has '2 ranks sum to 3'
	has 'packets: 0 on rail 0, [1-9][0-9]* on rail 1'
}
