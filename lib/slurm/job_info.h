/* What the files of this folder that deal with jobs have in common. */
#pragma once

#include "slurm/compat.h"

/* The answer for an array's or a heterogeneous job's first id holds all their parts. The caller frees *all. */
slurm_job_info_t *job_info_load(uint32_t id, job_info_msg_t **all, struct error *error);

/* An update of the job that changes nothing yet. */
job_desc_msg_t job_info_blank_update(uint32_t id);

int job_info_update(job_desc_msg_t *update, struct error *error);

/* The moves that the job's notes count. */
unsigned job_info_moves(const slurm_job_info_t *info, unsigned restarts);
