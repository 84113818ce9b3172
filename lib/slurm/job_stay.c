#include "slurm/job_stay.h"

#include "slurm/job_info.h"
#include "slurm/spare_nodes.h"

static bool describe(const slurm_job_info_t *info, const char *node, struct job_stay *stay)
{
	uint32_t state = info->job_state & JOB_STATE_BASE;
	bool has_ended = state > JOB_SUSPENDED;

	*stay = (struct job_stay){
		.leader = info->het_job_id ? info->het_job_id : COMPAT_INFO_ID(info),
		.start = info->start_time,
		.end = has_ended ? info->end_time : 0,
		.nodes = info->num_nodes,
		.is_batch = info->batch_flag != 0,
	};
	text_copy(stay->admin_comment, sizeof(stay->admin_comment), info->admin_comment ? info->admin_comment : "");

	/* Of a job that is completing, only the nodes that are still busy with it are listed. */
	return state != JOB_PENDING && (info->job_state & JOB_COMPLETING || spare_nodes_listed(info->nodes, node));
}

int job_stay_load(uint32_t job, const char *node, struct job_stay *stay, struct error *error)
{
	job_info_msg_t *all;
	const slurm_job_info_t *info = job_info_load(job, &all, error);
	int found = info ? describe(info, node, stay) : all || errno == ESLURM_INVALID_JOB_ID ? 0 : -1;

	slurm_free_job_info_msg(all);
	return found;
}

int job_stay_save_comment(uint32_t job, const struct job_stay *stay, struct error *error)
{
	job_desc_msg_t update = job_info_blank_update(job);

	update.admin_comment = (char *)stay->admin_comment;
	return job_info_update(&update, error);
}
