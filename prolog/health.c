/* For HealthCheckProgram= in slurm.conf. Like the prolog, it links libc alone and always ends with 0. */
#include <signal.h>
#include <unistd.h>

#include "util/worker.h"

int main(void)
{
	struct error error;

	/* Were this passed on to us as ignored, there would be no status to wait for. */
	signal(SIGCHLD, SIG_DFL);
	if (worker_run(WORKER_COMMAND(WORKER_HEALTH), environ, HEALTH_TIME_LIMIT, &error) < 0)
		worker_log_failure(&error);
	return 0;
}
