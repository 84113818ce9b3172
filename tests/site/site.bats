#!/usr/bin/env bats
# ib-check under systemd, with cgroup limits and job containers. tests/run runs this once for each CGROUP.
# shellcheck disable=SC2016
load ../rdma/suite

setup() {
	take_turn
	guest reset_site
}

teardown() {
	guest "await_nothing_left; await_tidy"
}

@test "cgroup v$CGROUP: a job is confined, and one that fails with no adapter of its own drains nothing" {
	run -0 guest '
		expect_both_rails
		touch /tmp/outside
		user srun -Q -w n1 sh -c "cat /proc/self/cgroup; ls /tmp/outside; head -c 0 /dev/infiniband/uverbs0" || true
		await_nothing_left
		echo "drained: $(reasons)"'
	if ((CGROUP == 1)); then has '[0-9]+:memory:/slurm.*/job_.*'; else has '0::/system.slice/.*/job_.*'; fi
	has 'ls: .*/tmp/outside.*: No such file or directory'
	has 'head: .*uverbs0.*: Operation not permitted'
	has 'drained: '
	[[ $output != *ib-check:* ]]
}

@test "cgroup v$CGROUP: Open MPI sends nothing through the rail of its choice once that is excluded" {
	run -0 guest 'SLURM_GRES=nic:2 allreduce'
	has 'packets: [1-9][0-9]* on rail 0, [0-9]* on rail 1'

	run -0 guest 'configure Exclude=n1r0,n2r0; SLURM_GRES=nic:2 allreduce'
	has '2 ranks sum to 3'
	has 'packets: 0 on rail 0, [1-9][0-9]* on rail 1'
}

@test "cgroup v$CGROUP: a job is moved off a node that has lost its fabric, before its script begins" {
	run -0 guest '
		expect_both_rails
		health n2
		occupy "n[3-4]"
		set_link down n2r0 n2r1
		run_again "$(submit -N2 --gres=nic:2 "echo began; srun echo ran")"
		cat job.out
		echo "drained: $(reasons)"'
	has 'ib-check: n.: this job was moved off n2: ib:down .*'
	[[ $(grep -xE 'began|ran' <<<"$output" | xargs) == 'began ran ran' ]]
	has 'drained: n2 ib:down .*'
}

@test "cgroup v$CGROUP: a job that fails after a link has bounced is restarted without that node" {
	run -0 guest '
		health n1 n2
		occupy "n[3-4]"
		job=$(submit -N2 --gres=nic:2 --ib-check=requeue "echo run \${SLURM_RESTART_COUNT:-0} on \$SLURM_JOB_NODELIST
			test -e go || srun sh -c \"touch up.\\\$SLURMD_NODENAME; until test -e go; do sleep 1; done; exit 1\"")
		await test -e up.n2
		set_link down n2r0
		set_link up n2r0
		touch go
		run_again "$job"
		cat job.out
		squeue -h -t all -j "$job" -o "%T without %x"'
	has 'run 0 on n\[1-2\]'
	has 'ib-check: n1: restarting the job after the fault on n2'
	has 'ib-check: n.: this job was restarted after a fault on n2: n2r0:1 lost its link.*'
	has 'run 1 on n\[(1,3|1,4|3-4)\]'
	has 'COMPLETED without n2'
}

# The port is jammed after the prolog, so the probe that sticks is the one that follows the script's failure.
@test "cgroup v$CGROUP: a stuck probe keeps neither the job nor its cgroups, and drains nothing" {
	run -0 guest '
		job=$(submit -w n1 "touch up.n1; until test -e go; do sleep 1; done; exit 1")
		await test -e up.n1
		configure Timeout=8s
		jam n1 /sys/class/infiniband/n1r0/ports/1/state
		touch go
		await is_in FAILED "$job"
		await_tidy
		echo "stuck: $(stuck)"
		sinfo -h -n n1 -o "n1 is %T"'
	has 'stuck: worker'
	has 'n1 is idle'
}

@test "cgroup v$CGROUP: nor does the reader of a user's file that blocks" {
	run -0 guest '
		configure Exclude=n1r0
		touch settings
		jam n1 /run/alice/settings
		job=$(submit -w n1 "exit; . ./settings")
		await is_in COMPLETED "$job"
		await_tidy
		cat job.out
		echo "stuck: $(stuck)"
		sinfo -h -n n1 -o "n1 is %T"'
	has 'ib-check: n1: this step is not steered, as "./settings" did not answer within 5s'
	has 'stuck: slurmstepd'
	has 'n1 is idle'
}

@test "cgroup v$CGROUP: verify reaches adapters that are a GRES, on a drained node and on idle ones" {
	run -0 guest '
		scontrol update NodeName=n2 State=DRAIN Reason="ib:down n2r1:1 is DOWN [ib-check]"
		ib-check verify --duration 4s n2
		echo "drained: $(reasons)"'
	has 'n2  ok: 2 ports passed, .* \(resumed\)'
	has 'drained: '

	run -0 guest '
		await all_idle
		cut_off n4r1
		ib-check verify --idle --duration 4s || echo "drained: $(reasons)"'
	has 'n4  fail: unreachable: n4r1:1 .* \(drained\)'
	(($(grep -c '^n.  ok: ' <<<"$output") == 3))
	has 'drained: n4 ib:unreachable .*'
}
