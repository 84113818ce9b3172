#include "hooks/refusal.h"

#include "store/job_state_file.h"
#include "util/file.h"

/* A requeue counts as a restart at once, though the next run has yet to begin. */
uint8_t refusal_run_of(const struct job *job)
{
	return (uint8_t)((job->restarts - job->facts.requeued) % UINT8_MAX + 1);
}

int refusal_review(uint32_t id, struct error *error)
{
	struct job job = { .id = id };
	struct job_state state;
	int fd, result = 0;

	if (jobs_load(&job, "", false, error) < 0 || (fd = job_state_file_open(error)) < 0)
		return -1;
	job_state_file_load(fd, id, &state);
	if (job.facts.running && state.refused_run != refusal_run_of(&job)) {
		state.refused_run = 0;
		result = job_state_file_save(fd, &state, error);
	}
	file_close(fd);
	return result;
}
