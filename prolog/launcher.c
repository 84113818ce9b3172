#include "launcher.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/log.h"
#include "util/text.h"
#include "util/worker.h"

int launcher_run(const char *task, int64_t limit)
{
	const char *job = getenv("SLURM_JOB_ID");
	struct error error;

	/* Were this passed on to us as ignored, there would be no status to wait for. */
	signal(SIGCHLD, SIG_DFL);
	if (worker_run((const char *const[]){ task, NULL }, environ, limit, &error) < 0) {
		log_open(getenv("SLURMD_NODENAME"), job ? (uint32_t)text_number(job, 10) : 0);
		log_line(LOG_ERR, "gave up, as %s", error.text);
	}
	return EXIT_SUCCESS;
}
