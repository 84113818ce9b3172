/* A step that does nothing, on all of a job's nodes. The plugin checks each node as it ends there. */
#pragma once

#include "slurm/jobs.h"

/* Runs it as the job's user, and waits until it has ended everywhere, or until the deadline. Needs root. */
int check_step_run(const struct job *job, int64_t deadline, struct error *error);
