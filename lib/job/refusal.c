/* Steps that this node refuses to start. */
#include "job/job.h"
#include "slurm/cluster.h"
#include "state/job_file.h"
#include "util/log.h"
#include "util/worker.h"

/* The refusal must reach srun before the kill does. */
#define PAUSE_BEFORE_KILL 300
#define MOST_KILLS 30

/*
 * A step that is refused on one node would run on, or wait for ever, on the others. One kill misses the nodes where
 * it has yet to start, so a detached process repeats the kill until the step is gone.
 */
int refusal_end_step(uint32_t job, const char *step, const char *why)
{
	log_line(LOG_NOTICE, "refused step %s: %s", step, why);
	if (text_number(step, 10) < 0)
		return 0;
	if (worker_detach(false, STEP_TIME_LIMIT + MOST_KILLS * SECOND) < 0)
		return -1;
	cluster_connect();
	clock_sleep(PAUSE_BEFORE_KILL);
	for (int kills = 0; kills < MOST_KILLS && jobs_kill_step(job, text_id(step)); kills++)
		clock_sleep(SECOND);
	return 0;
}

/*
 * The prolog's refusal is for one run of a job. The next run's prolog ends it, but the slurmd of 22.05 sometimes
 * skips that prolog. Slurm tells a plugin no restart count, so a step that meets a refusal has it reviewed.
 */
int refusal_review(uint32_t id, struct error *error)
{
	struct job_file file;
	struct job job;

	cluster_connect();
	if (jobs_load(&job, id, "", error) < 0 || job_file_open(&file, id, error) < 0)
		return -1;
	struct job_state *state = job_file_begin(&file);

	if (!job.is_over && state->refused_run != job.restarts + 1)
		state->refused_run = 0;
	int result = job_file_commit(&file, error);

	job_file_close(&file);
	return result;
}
