/* Whether a job can do without a node. One whose exclusions leave it too few is held, with BadConstraints. */
#pragma once

#include "slurm/compat.h"

/* Returns whether enough suitable nodes remain, drained ones included, or -1. When in doubt it says no. */
int room_without(const slurm_job_info_t *job, const char *node, struct error *error);
