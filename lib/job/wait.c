/*
 * A multi-node script waits for the prologs of its other nodes, so that a move comes before its first line. It
 * waits in its own task and as its user, where Slurm can suspend or kill it like any script.
 */
#include "job/job.h"
#include "slurm/cluster.h"
#include "util/log.h"

/* Each pause is five times the last, so a quick prolog costs the job little, and a slow one the controller. */
#define FIRST_PAUSE 30
#define LONGEST_PAUSE (2 * SECOND)

int64_t wait_limit(int64_t hold, const struct job *job)
{
	if (hold != HOLD_UNSET)
		return hold;
	return job->time_limit ? MIN(LONGEST_WAIT, job->time_limit / 10) : LONGEST_WAIT;
}

/*
 * A controller that has lost the job's start has it pending, and would take the script's end for a cancel. So such
 * a script waits on for Slurm to kill it, or to start the job anew.
 */
bool wait_for_prologs(uint32_t id, int64_t hold)
{
	int64_t start = clock_uptime(), limit = wait_limit(hold, &(struct job){ 0 });
	bool was_pending = false;
	struct job job;

	cluster_connect();
	for (int64_t pause = FIRST_PAUSE; clock_uptime() - start < limit; pause = MIN(5 * pause, LONGEST_PAUSE)) {
		/* If this fails, the controller may be back before the limit. */
		if (jobs_load(&job, id, "", IGNORED) == 0) {
			bool is_lost = job.is_pending && !job.is_completing;

			if (!is_lost && (job.is_over || was_pending))
				return false;
			if (!is_lost && !job.awaits_prolog && !job.is_held)
				return true;
			was_pending = is_lost;
			limit = wait_limit(hold, &job);
		} else if (job.is_forgotten) {
			return true;
		}
		clock_sleep(MIN(pause, MAX(0, start + limit - clock_uptime())));
	}
	log_line(LOG_NOTICE, "stopped waiting for the other nodes' prologs after %s", text_span(limit).text);
	return true;
}
