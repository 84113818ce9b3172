/* For HealthCheckProgram= in slurm.conf. Like the prolog, it links libc alone and always ends with 0. */
#include <err.h>
#include <unistd.h>

#include "util/worker.h"

static void become_worker(void)
{
	execv(WORKER_PATH, (char *const *)WORKER_COMMAND(WORKER_HEALTH));
	err(1, "cannot start the worker \"%s\"", WORKER_PATH);
}

int main(void)
{
	worker_fork(become_worker, HEALTH_TIME_LIMIT);
	return 0;
}
