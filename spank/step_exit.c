/*
 * The check is made when the first task fails here, and before srun hears of it. The job is then still running, so
 * the controller passes a message on; once the step has ended it refuses that for a job without a script.
 */
#include "step_exit.h"

#include <string.h>

#include "step.h"
#include "step_info.h"
#include "step_worker.h"
#include "store/node_jobs.h"

void step_exit_watch(spank_t spank)
{
	uint32_t job;

	if (spank_get_item(spank, S_JOB_ID, &job) == ESPANK_SUCCESS)
		node_jobs_hold(job);
}

void step_exit_check(spank_t spank)
{
	static bool is_checked;
	char said[WORKER_SAID_SIZE] = "", *rest = said;
	uint32_t job, step;
	struct error ignored; /* the next health check finds the same */
	int status;

	if (is_checked || spank_get_item(spank, S_TASK_EXIT_STATUS, &status) != ESPANK_SUCCESS || status == 0 ||
	    !step_wants_check() || spank_get_item(spank, S_JOB_ID, &job) != ESPANK_SUCCESS ||
	    spank_get_item(spank, S_JOB_STEPID, &step) != ESPANK_SUCCESS)
		return;
	is_checked = true;
	step_worker_ask(
		job,
		WORKER_COMMAND(WORKER_FAILED_STEP, step_info_kind(step) == KIND_TASKS ? "tasks" : WORKER_SCRIPT),
		said, &ignored);

	/* libslurm's complaints are there too. */
	for (const char *line; (line = strsep(&rest, "\n"));)
		if (text_after(line, "ib-check: "))
			slurm_spank_log("%s", line);
}
