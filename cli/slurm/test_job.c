#include "cli/slurm/test_job.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "slurm/job_info.h"
#include "slurm/node_set.h"
#include "util/child.h"

/* An item is "gres:nic:2", and from 23.11 "gres/nic:2". */
static void keep_all_but_gpus(char *items, char gres[GRES_SIZE])
{
	for (const char *item; (item = strsep(&items, ","));) {
		const char *name = text_after(item, "gres:") ? item + strlen("gres:") : text_after(item, "gres/");

		if (name && !(text_after(name, "gpu") && strchr(":=", name[strlen("gpu")])))
			text_append(gres, GRES_SIZE, "%s%s", gres[0] ? "," : "", name);
	}
}

int job_gres_for_step(uint32_t job, char gres[GRES_SIZE], struct error *error)
{
	job_info_msg_t *all;

	if (compat_result(slurm_load_job(&all, COMPAT_JOB(job), SHOW_ALL | SHOW_LOCAL), "load the job", error) < 0)
		return -1;
	gres[0] = '\0';
	for (uint32_t i = 0; i < all->record_count; i++)
		if (COMPAT_INFO_ID(&all->job_array[i]) == job)
			keep_all_but_gpus(all->job_array[i].tres_per_node, gres);
	slurm_free_job_info_msg(all);
	if (!gres[0])
		text_copy(gres, GRES_SIZE, "none");
	return 0;
}

static bool waits_for_nodes(const slurm_job_info_t *job, time_t since)
{
	return (job->job_state & JOB_STATE_BASE) == JOB_PENDING && job->priority > 0 && job->partition &&
	       job->eligible_time >= since &&
	       (job->state_reason == WAIT_RESOURCES || job->state_reason == WAIT_PRIORITY ||
		job->state_reason == WAIT_NODE_NOT_AVAIL);
}

static uint32_t find_in(const partition_info_t *partition, const job_info_msg_t *jobs, time_t since)
{
	for (const slurm_job_info_t *job = jobs->job_array; job < jobs->job_array + jobs->record_count; job++)
		if (waits_for_nodes(job, since) &&
		    text_list_has(job->partition, partition->name, strlen(partition->name)))
			return COMPAT_INFO_ID(job);
	return 0;
}

int64_t waiting_jobs_find(const char *node, time_t since, struct error *error)
{
	partition_info_msg_t *partitions = NULL;
	job_info_msg_t *jobs;

	if (compat_result(slurm_load_jobs(0, &jobs, SHOW_ALL | SHOW_LOCAL), "load the jobs", error) < 0)
		return -1;
	int64_t job = compat_result(slurm_load_partitions(0, &partitions, SHOW_ALL), "load the partitions", error);

	for (uint32_t i = 0; job == 0 && i < partitions->record_count; i++)
		if (node_set_has(partitions->partition_array[i].nodes, node))
			job = find_in(&partitions->partition_array[i], jobs, since);
	slurm_free_partition_info_msg(partitions);
	slurm_free_job_info_msg(jobs);
	return job;
}

int job_shares_node(uint32_t id, const char *node, struct error *error)
{
	job_info_msg_t *all;
	bool shares = false;

	if (compat_result(slurm_load_jobs(0, &all, SHOW_ALL | SHOW_LOCAL), "load the jobs", error) < 0)
		return -1;
	for (const slurm_job_info_t *info = all->job_array; info < all->job_array + all->record_count; info++)
		shares |= COMPAT_INFO_ID(info) != id && (info->job_state & JOB_STATE_BASE) == JOB_RUNNING &&
			  node_set_has(info->nodes, node);
	slurm_free_job_info_msg(all);
	return shares;
}

#define PAUSE (2 * SECOND)

static bool has_ended(uint32_t job)
{
	return compat_result(compat_complete_job(job, 0), "end the job", IGNORED) == 0 ||
	       errno == ESLURM_ALREADY_DONE || errno == ESLURM_INVALID_JOB_ID;
}

void give_back_job(uint32_t job, int64_t limit)
{
	int64_t deadline = clock_uptime() + limit;

	if (has_ended(job) || fork() != 0)
		return;
	setsid();
	child_drop_descriptors(-1, -1);
	while (clock_uptime() < deadline && !has_ended(job))
		clock_sleep(PAUSE);
	_exit(EXIT_SUCCESS);
}
