/* For HealthCheckProgram= in slurm.conf. Like the prolog, it links libc alone and always ends with 0. */
#include "util/worker.h"

static void check_health(void)
{
	worker_become(WORKER_COMMAND(WORKER_HEALTH));
}

int main(void)
{
	worker_fork(check_health, HEALTH_TIME_LIMIT);
	return 0;
}
