/* For HealthCheckProgram= in slurm.conf. */
#include "launcher.h"
#include "util/worker.h"

int main(void)
{
	return launcher_run(WORKER_COMMAND(WORKER_HEALTH), HEALTH_TIME_LIMIT);
}
