/*
 * The check is made when the first task fails here, and before srun hears of it. The job is then still running, so
 * the controller passes a message on; once the step has ended it refuses that for a job without a script.
 */
#include "step_exit.h"

#include <signal.h>
#include <sys/wait.h>

#include "model/job_state.h"
#include "state/node_jobs.h"
#include "step.h"
#include "step_worker.h"

void step_exit_watch(spank_t spank)
{
	uint32_t job;

	if (spank_get_item(spank, S_JOB_ID, &job) == ESPANK_SUCCESS && job < FIRST_UNALLOCATED_JOB)
		node_jobs_hold(job);
}

static void ask(uint32_t job, const char *const command[])
{
	char said[WORKER_SAID_SIZE] = "";
	struct error ignored; /* the next health check finds the same */

	step_worker_ask(job, command, said, &ignored);
	step_worker_relay(said);
}

/* As by scancel --signal, which Slurm does not count as a cancel. No link fault sends these. */
static bool was_stopped(int status)
{
	int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

	return signal == SIGTERM || signal == SIGINT || signal == SIGHUP || signal == SIGKILL;
}

void step_exit_check(spank_t spank)
{
	static bool is_checked;
	uint32_t job;
	int status;

	if (is_checked || !step_wants_check() ||
	    spank_get_item(spank, S_TASK_EXIT_STATUS, &status) != ESPANK_SUCCESS ||
	    spank_get_item(spank, S_JOB_ID, &job) != ESPANK_SUCCESS)
		return;
	enum step_kind kind = step_kind();
	bool is_script = kind == KIND_BATCH || kind == KIND_INTERACTIVE;

	if (status == 0 && kind != KIND_CHECK)
		return;
	is_checked = true;
	ask(job, WORKER_COMMAND(WORKER_FAILED_STEP, is_script ? WORKER_SCRIPT : "tasks"));
	if (kind == KIND_BATCH && step_may_restart() && !was_stopped(status))
		ask(job, WORKER_COMMAND(WORKER_RESTART));
}
