#include "job/end_step.h"

#include <stdlib.h>
#include <unistd.h>

#include "slurm/cluster.h"
#include "slurm/jobs.h"
#include "util/log.h"

/* The refusal must reach srun before the kill does. */
#define PAUSE_BEFORE_KILL 300
#define MOST_KILLS 30

/*
 * A step that is refused on one node would run on, or wait for ever, on the others. One kill misses the nodes where
 * it has yet to start, so the kill is repeated until the step is gone, by a process that the step does not wait
 * for.
 */
int end_step(uint32_t job, const char *step, const char *why)
{
	struct error error;

	log_line(LOG_NOTICE, "refused step %s: %s", step, why);
	if (text_number(step, 10) < 0)
		return EXIT_SUCCESS;
	if (daemon(0, 0) < 0)
		return EXIT_FAILURE;
	cluster_connect();
	clock_sleep(PAUSE_BEFORE_KILL);
	for (int kills = 0; kills < MOST_KILLS && jobs_kill_step(job, text_id(step), &error) == 0; kills++)
		clock_sleep(SECOND);
	return EXIT_SUCCESS;
}
