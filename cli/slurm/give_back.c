#include "cli/slurm/give_back.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "slurm/compat.h"
#include "util/child.h"
#include "util/clock.h"

#define PAUSE (2 * SECOND)

static bool has_ended(uint32_t job)
{
	struct error ignored;

	return compat_result(compat_complete_job(job, 0), "end the job", &ignored) == 0 ||
	       errno == ESLURM_ALREADY_DONE || errno == ESLURM_INVALID_JOB_ID;
}

void give_back_job(uint32_t job, int64_t limit)
{
	int64_t deadline = clock_uptime() + limit;

	if (has_ended(job) || fork() != 0)
		return;
	int null = open("/dev/null", O_RDWR);

	setsid();
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	child_close_inherited(-1, -1);
	while (clock_uptime() < deadline && !has_ended(job))
		clock_sleep(PAUSE);
	_exit(EXIT_SUCCESS);
}
