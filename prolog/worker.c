/* The program behind the health check and the plugin; see util/worker.h. It is not for people to run. */
#include "util/worker.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check/stages.h"
#include "drain/node_drain.h"
#include "hooks/end_step.h"
#include "hooks/news.h"
#include "hooks/refusal.h"
#include "slurm/cluster.h"
#include "slurm/jobs.h"
#include "store/conf_path.h"
#include "util/log.h"

static int check_health(struct check *check, struct error *error)
{
	enum drain_result ignored;

	if (check_run(check, error) < 0)
		return -1;
	int result = node_drain_update(check, &ignored, error);

	if (news_is_due(check))
		news_tell(check, NULL);
	return result;
}

static int check_or_share(struct check *check, struct error *error)
{
	return probe_lock_share(check) ? 0 : check_run(check, error);
}

/* The step waits for the record alone, and not for the controller. */
static int refresh_record(struct check *check, struct error *error)
{
	if (check_or_share(check, error) < 0)
		return -1;
	if (news_is_due(check) && daemon(0, 0) == 0)
		news_tell(check, NULL);
	return 0;
}

static struct failed_step failed_step;

/* The step waits for all of this, but a kill of the step must not reach it, so it leaves the step's processes. */
static int explain_failure(struct check *check, struct error *error)
{
	if (daemon(0, 1) < 0)
		return error_system(error, "leave", "the step");
	if (check_or_share(check, error) < 0)
		return -1;
	if (news_is_due(check))
		news_tell(check, &failed_step);
	return 0;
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

int main(int argc, char **argv)
{
	const char *task = argc > 1 ? argv[1] : "";
	uint32_t job = text_id(getenv("SLURM_JOB_ID"));

	worker_begin();
	conf_path_save(getenv("SLURM_CONF"));
	if (strcmp(task, WORKER_HEALTH) == 0)
		return run_check(DEPTH_HEALTH, check_health);
	if (strcmp(task, WORKER_REFRESH) == 0)
		return run_check(DEPTH_STEP, refresh_record);
	if (strcmp(task, WORKER_FAILED_STEP) == 0 && argc == 3) {
		failed_step = (struct failed_step){ job, strcmp(argv[2], WORKER_SCRIPT) == 0, stderr };
		return run_check(DEPTH_FAILED_STEP, explain_failure);
	}
	if (strcmp(task, WORKER_REVIEW_REFUSAL) == 0)
		return review_refusal(job);
	if (strcmp(task, WORKER_NOTIFY) == 0 && argc == 3)
		return notify(job, argv[2]);
	if (strcmp(task, WORKER_END_STEP) == 0 && argc == 4)
		return end_step(job, argv[2], argv[3]);
	fputs("This program is run by ib-check's prolog, health check and plugin. See ib-check(1).\n", stderr);
	return EXIT_FAILURE;
}
