/* What a command that runs inside a job asks of the controller, with its user's rights. */
#pragma once

#include "slurm/jobs.h"

/*
 * Gives the job's exclusions with these nodes added, for the caller to free. Fails, saying why, if the job could
 * not run without them. `first` is one of the hostlist `nodes`.
 */
char *own_job_plan_exclusions(const struct job *job, const char *nodes, const char *first, struct error *error);

/* Requeues the job with those exclusions. The caller is killed with it, so SIGTERM must be blocked. */
int own_job_move(const struct job *job, const char *exclusions, struct error *error);

/* Returns whether any job but this one, which may be 0, runs on the node, or -1. */
int own_job_shares_node(uint32_t id, const char *node, struct error *error);
