/* What the files of this folder that deal with jobs have in common. */
#pragma once

#include "slurm/compat.h"

/* The answer for an array's or a heterogeneous job's first id holds all their parts. The caller frees *all. */
slurm_job_info_t *job_info_load(uint32_t id, job_info_msg_t **all, struct error *error);

/* An update of the job that changes nothing yet. */
job_desc_msg_t job_info_blank_update(uint32_t id);

int job_info_update(job_desc_msg_t *update, struct error *error);

/* Only root may, unless the config says no. The first answer holds for the life of the process. */
bool job_info_may_use_admin_comment(void);

/* The comment whose notes count: the AdminComment, which the job's owner cannot edit, if that is ours to use. */
const char *job_info_notes(const slurm_job_info_t *info);

/* Whether one of a job's hostlists, which may be NULL, has the node. */
bool job_info_lists(const char *hostlist, const char *node);

/* Goes through a heterogeneous job's components, or takes any other job alone. `all` is the answer for its leader.
 */
#define for_each_component(part, all, leader)                                                                      \
	for (const slurm_job_info_t *part = (all)->job_array; part < (all)->job_array + (all)->record_count;       \
	     part++)                                                                                               \
		if (COMPAT_INFO_ID(part) == (leader) || part->het_job_id == (leader))
