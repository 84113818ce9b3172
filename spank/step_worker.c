#include "step_worker.h"

#include <inttypes.h>
#include <slurm/spank.h>
#include <stdlib.h>
#include <string.h>

#include "model/snapshot.h"
#include "util/text.h"

/* slurmstepd sets this in its own environment, from what slurmd tells it. The job's copy is the user's to forge. */
const char *step_worker_node(void)
{
	return getenv("SLURMD_NODENAME");
}

int step_worker_ask(uint32_t job, const char *const command[], char *said, struct error *error)
{
	const char *name = step_worker_node();
	char id[32], node[NODE_NAME_SIZE + 32];
	char *environment[] = { id, name ? node : NULL, NULL };

	text_format(id, sizeof(id), "SLURM_JOB_ID=%" PRIu32, job);
	text_format(node, sizeof(node), "SLURMD_NODENAME=%s", name ? name : "");
	return worker_run(command, environment, STEP_TIME_LIMIT, said, error);
}

int step_worker_run(uint32_t job, const char *const command[], struct error *error)
{
	return step_worker_ask(job, command, NULL, error);
}

void step_worker_relay(char *said)
{
	for (const char *line; (line = strsep(&said, "\n"));)
		if (text_after(line, "ib-check: "))
			slurm_spank_log("%s", line);
}
