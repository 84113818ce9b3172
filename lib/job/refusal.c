#include "job/refusal.h"

#include "slurm/cluster.h"
#include "state/job_file.h"
#include "util/file.h"

uint8_t refusal_run_of(const struct job *job)
{
	return (uint8_t)(job->restarts % UINT8_MAX + 1);
}

int refusal_review(uint32_t id, struct error *error)
{
	struct job job;
	struct job_state state;
	int fd, result = 0;

	cluster_connect();
	if (jobs_load(&job, id, "", error) < 0 || (fd = job_state_file_open(error)) < 0)
		return -1;
	job_state_file_load(fd, id, &state);
	if (job.facts.running && state.refused_run != refusal_run_of(&job)) {
		state.refused_run = 0;
		result = job_state_file_save(fd, &state, error);
	}
	file_close(fd);
	return result;
}
