#include "cli/slurm/test_job.h"

#include <string.h>

#include "slurm/compat.h"
#include "util/text.h"

static bool waits_for_nodes(const slurm_job_info_t *job, time_t since)
{
	return (job->job_state & JOB_STATE_BASE) == JOB_PENDING && job->priority > 0 && job->partition &&
	       job->eligible_time >= since &&
	       (job->state_reason == WAIT_RESOURCES || job->state_reason == WAIT_PRIORITY ||
		job->state_reason == WAIT_NODE_NOT_AVAIL);
}

static bool has_node(const partition_info_t *partition, const char *node)
{
	void *hosts = slurm_hostlist_create(partition->nodes);
	bool has = hosts && slurm_hostlist_find(hosts, node) >= 0;

	if (hosts)
		slurm_hostlist_destroy(hosts);
	return has;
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
	partition_info_msg_t *partitions;
	job_info_msg_t *jobs;

	if (compat_result(slurm_load_jobs(0, &jobs, SHOW_ALL | SHOW_LOCAL), "load the jobs", error) < 0)
		return -1;
	int64_t job = compat_result(slurm_load_partitions(0, &partitions, SHOW_ALL), "load the partitions", error);

	if (job == 0) {
		for (uint32_t i = 0; !job && i < partitions->record_count; i++)
			if (has_node(&partitions->partition_array[i], node))
				job = find_in(&partitions->partition_array[i], jobs, since);
		slurm_free_partition_info_msg(partitions);
	}
	slurm_free_job_info_msg(jobs);
	return job;
}
