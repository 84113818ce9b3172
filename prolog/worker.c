/* The program behind the health check and the plugin; see util/worker.h. It is not for people to run. */
#include "util/worker.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check/stages.h"
#include "drain/node_drain.h"
#include "job/end_step.h"
#include "job/refusal.h"
#include "job/restart.h"
#include "job/wait.h"
#include "slurm/cluster.h"
#include "slurm/jobs.h"
#include "state/conf_path.h"
#include "util/log.h"

static int check_health(struct check *check, struct error *error)
{
	enum drain_result ignored;

	return check_run(check, error) < 0 ? -1 : node_drain_update(check, NULL, &ignored, error);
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
	return check->snapshot && daemon(0, 0) == 0 ? node_drain_update(check, NULL, &ignored, error) : 0;
}

static const struct failed_step *failed_step;

/* The step waits for all of this, but a kill of the step must not reach it, so it leaves the step's processes. */
static int leave_step(struct error *error)
{
	return daemon(0, 1) < 0 ? error_system(error, "leave", "the step") : 0;
}

static int check_after_step(struct check *check, struct error *error)
{
	uint32_t job = text_id(getenv("SLURM_JOB_ID"));
	enum drain_result ignored;

	/* A check that another process makes could report its link events too late for a restart. */
	if (leave_step(error) < 0 || (restart_awaits_check(job) ? check_run : check_or_share)(check, error) < 0)
		return -1;
	int result = node_drain_update(check, failed_step, &ignored, error);

	if (!failed_step->is_script)
		restart_report_failure(job, check->node);
	return result;
}

static int run_check(enum depth depth, int (*task)(struct check *check, struct error *error))
{
	struct error error;
	struct check check;

	check_open_for_slurm(&check, getenv("SLURMD_NODENAME"), depth);
	if (task(&check, &error) < 0)
		log_line(LOG_ERR, "took no further action: %s", error.text);
	check_close(&check);
	return EXIT_SUCCESS;
}

static int notify(uint32_t job, const char *text)
{
	struct error error;

	cluster_connect();
	if (jobs_notify(job, text, &error) < 0)
		log_line(LOG_NOTICE, "%s", error.text);
	return EXIT_SUCCESS;
}

static int review_refusal(uint32_t job)
{
	struct error error;

	if (refusal_review(job, &error) < 0)
		log_line(LOG_NOTICE, "kept the prolog's refusal: %s", error.text);
	return EXIT_SUCCESS;
}

static int hold(uint32_t job, const char *node, const char *mode_text, const char *limit)
{
	struct hold hold = { .job = job, .node = node, .limit = text_number(limit, 10) };
	struct mode mode = { 0 };
	struct error error;

	mode_parse(mode_text, &mode, &error);
	hold.mode = mode.kind;
	if (hold_script(&hold, &error) < 0)
		log_line(LOG_ERR, "let the script start: %s", error.text);
	else if (hold.stops_script)
		fprintf(stderr, WORKER_STOP "%s\n", hold.why);
	return EXIT_SUCCESS;
}

static int restart(uint32_t job, const char *node)
{
	char line[RESTART_LINE_SIZE];
	struct error error;

	if (leave_step(&error) < 0 || restart_job(job, node, line, &error) < 0)
		log_line(LOG_ERR, "did not restart the job: %s", error.text);
	else
		fprintf(stderr, "%s\n", line);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	const char *task = argc > 1 ? argv[1] : "", *node = getenv("SLURMD_NODENAME");
	uint32_t job = text_id(getenv("SLURM_JOB_ID"));

	worker_begin();
	conf_path_save(getenv("SLURM_CONF"));
	if (strcmp(task, WORKER_HEALTH) == 0)
		return run_check(DEPTH_HEALTH, check_health);
	if (strcmp(task, WORKER_REFRESH) == 0)
		return run_check(DEPTH_STEP, refresh_record);
	if (strcmp(task, WORKER_FAILED_STEP) == 0 && argc == 3) {
		failed_step = &(struct failed_step){ job, strcmp(argv[2], WORKER_SCRIPT) == 0, stderr };
		return run_check(DEPTH_FAILED_STEP, check_after_step);
	}
	if (strcmp(task, WORKER_HOLD) == 0 && argc == 4 && node)
		return hold(job, node, argv[2], argv[3]);
	if (strcmp(task, WORKER_RESTART) == 0 && node)
		return restart(job, node);
	if (strcmp(task, WORKER_REVIEW_REFUSAL) == 0)
		return review_refusal(job);
	if (strcmp(task, WORKER_NOTIFY) == 0 && argc == 3)
		return notify(job, argv[2]);
	if (strcmp(task, WORKER_END_STEP) == 0 && argc == 4)
		return end_step(job, argv[2], argv[3]);
	fputs("This program is run by ib-check's prolog, health check and plugin. See ib-check(1).\n", stderr);
	return EXIT_FAILURE;
}
