#include "slurm/own_job.h"

#include <stdio.h>
#include <stdlib.h>

#include "slurm/spare_nodes.h"

static bool requires_any(const slurm_job_info_t *info, const char *nodes)
{
	void *hosts = slurm_hostlist_create(nodes);
	bool required = false;

	for (char *host; (host = slurm_hostlist_shift(hosts)); free(host))
		required |= spare_nodes_listed(info->req_nodes, host);
	slurm_hostlist_destroy(hosts);
	return required;
}

static char *merge(slurm_job_info_t info, struct job_size size, const char *nodes, const char *first,
		   struct error *error)
{
	const char *old = info.exc_nodes ? info.exc_nodes : "";

	if (requires_any(&info, nodes)) {
		error_set(error, "it asks for those nodes by name");
		return NULL;
	}
	if (asprintf(&info.exc_nodes, "%s%s%s", old, old[0] ? "," : "", nodes) < 0) {
		error_set(error, "out of memory");
		return NULL;
	}
	int suffice = spare_nodes_suffice(&info, size, first, error);

	if (suffice > 0)
		return info.exc_nodes;
	if (suffice == 0)
		error_set(error, "too few other nodes suit it");
	free(info.exc_nodes);
	return NULL;
}

char *own_job_plan_exclusions(const struct job *job, const char *nodes, const char *first, struct error *error)
{
	job_info_msg_t *all;
	char *exclusions = NULL;

	if (compat_result(slurm_load_job(&all, COMPAT_JOB(job->id), SHOW_ALL), "load the job", error) < 0)
		return NULL;
	error_set(error, "the controller does not have the job");
	for (uint32_t i = 0; i < all->record_count; i++)
		if (COMPAT_INFO_ID(&all->job_array[i]) == job->id)
			exclusions = merge(all->job_array[i], job->size, nodes, first, error);
	slurm_free_job_info_msg(all);
	return exclusions;
}

/* Only a pending job takes exclusions, and its end is on its way here by then. So no other call comes between. */
int own_job_move(const struct job *job, const char *exclusions, struct error *error)
{
	return jobs_requeue(job, error) < 0 ? -1 : jobs_update(job->id, NULL, exclusions, error);
}

int own_job_shares_node(uint32_t id, const char *node, struct error *error)
{
	job_info_msg_t *all;
	bool shares = false;

	if (compat_result(slurm_load_jobs(0, &all, SHOW_ALL), "load the jobs", error) < 0)
		return -1;
	for (const slurm_job_info_t *info = all->job_array; info < all->job_array + all->record_count; info++)
		shares |= COMPAT_INFO_ID(info) != id && (info->job_state & JOB_STATE_BASE) == JOB_RUNNING &&
			  spare_nodes_listed(info->nodes, node);
	slurm_free_job_info_msg(all);
	return shares;
}
