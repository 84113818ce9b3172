/* What the files of this folder that deal with jobs have in common. */
#pragma once

#include "slurm/compat.h"

/* The answer for an array's or a heterogeneous job's first id holds all their parts. The caller frees *all. */
slurm_job_info_t *job_info_load(uint32_t id, job_info_msg_t **all, struct error *error);

/* An update of the job that changes nothing yet. */
job_desc_msg_t job_info_blank_update(uint32_t id);

int job_info_update(job_desc_msg_t *update, struct error *error);

/* Goes through a heterogeneous job's components, or takes any other job alone. `all` is its leader's answer. */
#define for_each_component(part, all, leader)                                                                      \
	for (const slurm_job_info_t *part = (all)->job_array; part < (all)->job_array + (all)->record_count;       \
	     part++)                                                                                               \
		if (COMPAT_INFO_ID(part) == (leader) || part->het_job_id == (leader))
