/* Whether a job can do without a node. One whose exclusions leave it too few is held, or pends for ever. */
#pragma once

#include "slurm/compat.h"
#include "slurm/jobs.h"

/* Returns whether enough nodes remain that the job could get as things stand, or -1. When in doubt it says no. */
int spare_nodes_suffice(const slurm_job_info_t *job, struct job_size size, const char *node, struct error *error);

/* Whether one of a job's hostlists, which may be NULL, has the node. */
bool spare_nodes_listed(const char *hostlist, const char *node);
