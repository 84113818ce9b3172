/*
 * With cgroup v2, all that slurmstepd starts is part of its step. When the step ends Slurm kills it and waits for
 * it, and drains the node if a read that is stuck keeps it alive.
 */
#pragma once

/*
 * If this process is in a step daemon's group, moves it to the one where Slurm keeps daemons that have no step.
 * Where that cannot be done, it stays.
 */
void cgroup_leave_step(void);
