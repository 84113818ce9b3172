#include "cli/slurm/own_job.h"

#include "slurm/job_info.h"

int own_job_shares_node(uint32_t id, const char *node, struct error *error)
{
	job_info_msg_t *all;
	bool shares = false;

	if (compat_result(slurm_load_jobs(0, &all, SHOW_ALL | SHOW_LOCAL), "load the jobs", error) < 0)
		return -1;
	for (const slurm_job_info_t *info = all->job_array; info < all->job_array + all->record_count; info++)
		shares |= COMPAT_INFO_ID(info) != id && (info->job_state & JOB_STATE_BASE) == JOB_RUNNING &&
			  job_info_lists(info->nodes, node);
	slurm_free_job_info_msg(all);
	return shares;
}
