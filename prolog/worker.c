/* The program behind the prolog, the health check and the plugin; see util/worker.h. People do not run it. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "drain/node_drain.h"
#include "job/job.h"
#include "job/loan.h"
#include "probe/port_query.h"
#include "slurm/cluster.h"
#include "state/conf_path.h"
#include "state/job_file.h"
#include "util/log.h"
#include "util/worker.h"

static int check_health(struct check *check, struct error *error)
{
	enum drain_result ignored;
	size_t count;
	uint32_t *watched = file_list_ids(WATCHED_FOLDER, &count);

	check->options.reads_traffic = count > 0;
	if (check_run(check, error) < 0) {
		free(watched);
		return -1;
	}
	int result = node_drain_update(check, NULL, &ignored, error);

	for_each_in(job, watched, count)
		hang_review(*job, check);
	free(watched);
	loan_review(&check->record);
	return result;
}

static int check_or_share(struct check *check, struct error *error)
{
	return probe_lock_share(check) ? 0 : check_run(check, error);
}

/* The step waits for the record alone, and not for the controller. */
static int refresh_record(struct check *check, struct error *error)
{
	enum drain_result ignored;

	if (check_or_share(check, error) < 0)
		return -1;
	if (!check->snapshot || worker_detach(false, STEP_TIME_LIMIT) < 0)
		return 0;
	return node_drain_update(check, NULL, &ignored, error);
}

static struct failed_step failed_step;
static bool is_check_step;

/* The step waits for all of this, but a kill of the step must not reach it, so it leaves the step's processes. */
static int leave_step(struct error *error)
{
	return worker_detach(true, STEP_TIME_LIMIT) < 0 ? error_system(error, "leave", "the step") : 0;
}

static int check_after_step(struct check *check, struct error *error)
{
	enum drain_result ignored;

	if (leave_step(error) < 0)
		return -1;

	/* A check that another process makes could save its link events too late for a restart. */
	bool may_restart = restart_awaits_check(failed_step.job) || is_check_step;

	if ((may_restart ? check_run : check_or_share)(check, error) < 0)
		return -1;
	if (is_check_step)
		restart_answer(failed_step.job, check, stderr);
	else if (may_restart)
		restart_find_fault(failed_step.job, check);
	return node_drain_update(check, &failed_step, &ignored, error);
}

static void run_check(enum depth depth, int (*task)(struct check *check, struct error *error))
{
	struct error error;
	struct check check;

	check_open_for_slurm(&check, getenv("SLURMD_NODENAME"), depth);
	check.options.query_port = port_query_run;
	if (task(&check, &error) < 0)
		log_line(LOG_ERR, "took no further action: %s", error.text);
	check_close(&check);
}

static void notify(uint32_t job, const char *text)
{
	struct error error;

	cluster_connect();
	if (jobs_notify(job, text, &error) < 0)
		log_line(LOG_NOTICE, "%s", error.text);
}

static void review_refusal(uint32_t job)
{
	struct error error;

	if (refusal_review(job, &error) < 0)
		log_line(LOG_NOTICE, "kept the prolog's refusal: %s", error.text);
}

/* Were it to die of a signal for the job, the script would start. So it ends with the task instead. */
static void wait_in_task(uint32_t job, const char *hold)
{
	signal(SIGTERM, SIG_IGN);
	signal(SIGUSR1, SIG_IGN);
	signal(SIGUSR2, SIG_IGN);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (!wait_for_prologs(job, hold[0] == '-' ? HOLD_UNSET : text_number(hold, 10)))
		fputs(WORKER_STOP, stderr);
}

static void restart(uint32_t job, const char *node)
{
	struct error error;

	if (leave_step(&error) < 0 || restart_failed_job(job, node, stderr, &error) < 0)
		log_line(LOG_ERR, "did not restart the job: %s", error.text);
}

static void move(uint32_t job, const char *node, const char *faulty, const char *why)
{
	struct error error;

	if (leave_step(&error) < 0 || restart_on_request(job, node, faulty, why, &error) < 0)
		fprintf(stderr, CHECK_STEP_NO_MOVE "%s\n", error.text);
}

int main(int argc, char **argv)
{
	const char *task = argc > 1 ? argv[1] : "", *node = getenv("SLURMD_NODENAME");
	uint32_t job = text_id(getenv("SLURM_JOB_ID"));

	worker_begin();
	conf_path_save(getenv("SLURM_CONF"));
	if (strcmp(task, WORKER_PROLOG) == 0) {
		prolog_run();
	} else if (strcmp(task, WORKER_DELAY) == 0) {
		requeue_delay_start(job);
	} else if (strcmp(task, WORKER_HEALTH) == 0) {
		run_check(DEPTH_HEALTH, check_health);
	} else if (strcmp(task, WORKER_REFRESH) == 0) {
		run_check(DEPTH_STEP, refresh_record);
	} else if (strcmp(task, WORKER_FAILED_STEP) == 0 && argc == 3) {
		failed_step = (struct failed_step){ job, strcmp(argv[2], WORKER_SCRIPT) == 0, stderr };
		is_check_step = strcmp(argv[2], WORKER_CHECK_STEP) == 0;
		run_check(DEPTH_FAILED_STEP, check_after_step);
	} else if (strcmp(task, WORKER_WAIT) == 0 && argc == 3) {
		wait_in_task(job, argv[2]);
	} else if (strcmp(task, WORKER_RESTART) == 0 && node) {
		restart(job, node);
	} else if (strcmp(task, WORKER_MOVE) == 0 && argc == 4 && node) {
		move(job, node, argv[2], argv[3]);
	} else if (strcmp(task, WORKER_REVIEW_REFUSAL) == 0) {
		review_refusal(job);
	} else if (strcmp(task, WORKER_NOTIFY) == 0 && argc == 3) {
		notify(job, argv[2]);
	} else if (strcmp(task, WORKER_END_STEP) == 0 && argc == 4) {
		return refusal_end_step(job, argv[2], argv[3]) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
	} else {
		fputs("This program is run by ib-check's prolog, health check and plugin. See ib-check(1).\n",
		      stderr);
		return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}
