# With cgroup v2, Slurm kills all that a step's daemon has started once the step ends, and waits until it is gone.
# shellcheck disable=SC2034
load suite

setup() {
	export CGROUPS=1
}

# The job ends and its node is idle, while the probe is still stuck.
job_outlives_probe() {
	jam_port n1
	id=$(submit true)
	await_state COMPLETED "$id"
	await prints idle admin sinfo -h -o %T
	prints 1 admin pgrep -c -x worker
	free_port n1
}

@test "under cgroups, a refused strict step still ends on all its nodes" {
	FLAGS='' start_cluster one-rail*2 pcie-trained-down
	[[ $(user srun -w n1 cat /proc/self/cgroup) == */step_0/user/* ]]
	run ! user srun -N3 --ib-check=strict sleep 1000
	((status != 124)) # not by the lab's own timeout
	await prints 0 workers
}

@test "under cgroups, a probe that a step left stuck neither keeps the step nor drains the node" {
	PROLOG=/bin/true CONF=UnkillableStepTimeout=50 start_cluster one-rail
	configure Timeout=1s
	job_outlives_probe
}

@test "under cgroups and RunInJob, neither does a probe that the prolog left stuck" {
	slurm_is_at_least 24.05 || skip "this Slurm has no RunInJob"
	FLAGS=RunInJob CONF=UnkillableStepTimeout=50 start_cluster one-rail
	configure Timeout=1s
	user srun true
	job_outlives_probe
}
