#include "launcher.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/log.h"
#include "util/text.h"
#include "util/worker.h"

int launcher_run(const char *const command[], int64_t limit)
{
	struct error error;

	/* Were this passed on to us as ignored, there would be no status to wait for. */
	signal(SIGCHLD, SIG_DFL);
	if (worker_run(command, environ, limit, &error) < 0) {
		log_open(getenv("SLURMD_NODENAME"), text_id(getenv("SLURM_JOB_ID")));
		log_line(LOG_ERR, "gave up, as %s", error.text);
	}
	return EXIT_SUCCESS;
}
