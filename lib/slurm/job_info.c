#include "slurm/job_info.h"

#include "policy/comment.h"

slurm_job_info_t *job_info_load(uint32_t id, job_info_msg_t **all, struct error *error)
{
	*all = NULL;
	if (compat_result(slurm_load_job(all, COMPAT_JOB(id), SHOW_ALL), "load the job", error) < 0)
		return NULL;
	for (uint32_t i = 0; i < (*all)->record_count; i++)
		if (COMPAT_INFO_ID(&(*all)->job_array[i]) == id)
			return &(*all)->job_array[i];
	error_set(error, "the controller does not have the job");
	return NULL;
}

job_desc_msg_t job_info_blank_update(uint32_t id)
{
	job_desc_msg_t update;

	slurm_init_job_desc_msg(&update);
	COMPAT_UPDATE_ID(&update) = id;
	return update;
}

int job_info_update(job_desc_msg_t *update, struct error *error)
{
	return compat_result(slurm_update_job(update), "update the job", error);
}

unsigned job_info_moves(const slurm_job_info_t *info, unsigned restarts)
{
	const char *comment =
		!info->comment || comment_takes_notes(info->comment) ? info->comment : info->admin_comment;

	return comment ? comment_moves(comment, restarts) : 0;
}
