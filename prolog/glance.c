/*
 * What the prolog's launcher starts. It sees to a job on a sound node without the cost of loading libslurm and
 * libibmad, and for any other it becomes the worker, under the same deadline. It is not for people to run.
 */
#include "check/glance.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/log.h"
#include "util/worker.h"

int main(void)
{
	const char *node = getenv("SLURMD_NODENAME");
	struct arrival arrival;
	struct error error;
	bool well_formed = arrival_read(&arrival, &error) == 0;

	worker_begin();
	log_open(node, arrival.job);
	if (well_formed && glance_admits(node, &arrival))
		return EXIT_SUCCESS;
	execv(WORKER_PATH, (char *const *)WORKER_COMMAND(WORKER_PROLOG));
	error_system(&error, "start", WORKER_PATH);
	fprintf(stderr, "%s\n", error.text);
	return EXIT_FAILURE;
}
