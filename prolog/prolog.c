/*
 * For Prolog= in slurm.conf. Slurm drains a node whose prolog ends in any way but with status 0, so this links libc
 * alone, does its work in a child, and has no other way to end.
 *
 * The child sees to a sound node with nothing to tell. For all else it becomes the worker, which starts afresh: so
 * the two share no memory, and an upgrade can replace either at any moment.
 */
#include <stdlib.h>

#include "drain/node_drain.h"
#include "job/starting_job.h"
#include "state/conf_path.h"
#include "state/record_file.h"
#include "util/log.h"
#include "util/worker.h"

/* A node that was not sound at its last check goes straight to the worker, and is probed only there. */
static bool may_be_sound(void)
{
	struct record record = { 0 };
	bool may_be = record_file_load(&record, IGNORED) < 0 || record_suits_strict(&record);

	record_clear(&record);
	return may_be;
}

static bool is_sound_and_idle(uint32_t job)
{
	struct check check;

	check_open_for_slurm(&check, getenv("SLURMD_NODENAME"), DEPTH_JOB);
	check.starting_job = job;
	/* The worker meets any error too. */
	bool is_done = probe_lock_share(&check) || (check_run(&check, IGNORED) == 0 && node_idle_save(&check) &&
						    record_suits_strict(&check.record));

	check_close(&check);
	return is_done;
}

static void start_job(void)
{
	struct starting_job job;
	struct error error;

	conf_path_save(getenv("SLURM_CONF"));
	if (starting_job_read(&job, &error) < 0)
		log_line(LOG_NOTICE, "ignored the job's option: %s", error.text);

	/* Saved first, so that a strict job stays strict even if this process is cut short. */
	starting_job_save(&job);
	if (job.lacks_remark || !may_be_sound() || !is_sound_and_idle(job.state.job))
		worker_become(WORKER_COMMAND(WORKER_PROLOG));
	starting_job_finish(&job);
}

int main(void)
{
	worker_fork(start_job, PROLOG_TIME_LIMIT);
	return 0;
}
