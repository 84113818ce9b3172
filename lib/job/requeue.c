/*
 * Slurm lets a requeued job start again in the second after its nodes should have forgotten it. But the slurmd of
 * 22.05 can be a second late in forgetting. It then skips the job's prolog, or waits for one in vain, holds the
 * job and drains its own node. So on that release, a job that we requeue starts a little later.
 */
#include <inttypes.h>

#include "job/job.h"
#include "slurm/cluster.h"
#include "util/log.h"
#include "util/worker.h"

#define DELAY_SECONDS 2
#define FIRST_PAUSE (2 * SECOND)
#define LONGEST_COMPLETING (2 * MINUTE)

int requeue_safely(const struct job *job, struct error *error)
{
	struct phrase id = text_phrase("SLURM_JOB_ID=%" PRIu32, job->leader);
	bool is_ours;
	struct error why;

	if (jobs_requeue(job, &is_ours, error) < 0)
		return -1;
	if (is_ours && cluster_forgets_jobs_late() &&
	    worker_run(WORKER_COMMAND(WORKER_DELAY), (char *[]){ id.text, NULL }, STEP_TIME_LIMIT, NULL, &why) < 0)
		log_line(LOG_NOTICE, "did not delay the job's next start, as %s", why.text);
	return 0;
}

/* Returns false while a node is still ending the job, as Slurm sets its begin time only after that. */
static bool delay_if_ended(const struct components *components)
{
	struct error error;

	for_each_in(component, components->items, components->count)
		if (component->is_pending && component->is_completing)
			return false;
	for_each_in(component, components->items, components->count)
		if (component->is_pending && component->begin &&
		    components_begin_at(component->id, component->begin + DELAY_SECONDS, &error) < 0)
			log_line(LOG_NOTICE, "did not delay the job's next start: %s", error.text);
	return true;
}

void requeue_delay_start(uint32_t job)
{
	struct components components;
	bool is_done = false;

	/* The job's end waits for the prolog or the step that requeued it, so this must leave them. */
	if (worker_detach(false, LONGEST_COMPLETING) < 0)
		return;
	cluster_connect();
	for (int64_t pause = FIRST_PAUSE; !is_done; pause += pause / 4) {
		clock_sleep(pause);
		/* If this fails, the controller may be back in time. */
		is_done = components_load(&components, job, IGNORED) == 0 ? delay_if_ended(&components)
									  : components.is_forgotten;
		components_free(&components);
	}
}
