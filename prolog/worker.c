/* The program behind the launchers and the plugin; see util/worker.h. It is not for people to run. */
#include "util/worker.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check/drain.h"
#include "check/mad_query.h"
#include "check/probe_lock.h"
#include "check/prolog.h"
#include "slurm/cluster.h"
#include "slurm/jobs.h"
#include "store/slurm_conf_path.h"
#include "util/log.h"

/* The refusal must reach srun before the kill does. */
#define PAUSE_BEFORE_KILL 300
#define MOST_KILLS 30

static int run_prolog(struct duty *duty, struct error *error)
{
	struct arrival arrival;

	if (arrival_read(&arrival, error) < 0)
		log_line(LOG_NOTICE, "ignored the job's option: %s", error->text);

	/* Run by hand, with no job, it only checks. */
	return arrival.job ? admit_job(duty, &arrival, error) : duty_check(duty, error);
}

static int run_health(struct duty *duty, struct error *error)
{
	enum drain_result drain_result;

	return duty_check(duty, error) < 0 ? -1 : tend_node(duty, true, &drain_result, error);
}

static int run_refresh(struct duty *duty, struct error *error)
{
	return turn_share(&duty->check, &duty->record) ? 0 : duty_check(duty, error);
}

static int run_duty(const char *node, enum depth depth, int (*task)(struct duty *duty, struct error *error))
{
	struct error error;
	struct duty duty;

	if (duty_open(&duty, node, depth, inquiry_make, &error) < 0)
		log_line(LOG_ERR, "only observing, as the config is bad: %s", error.text);
	if (task(&duty, &error) < 0)
		log_line(LOG_ERR, "took no further action: %s", error.text);
	duty_close(&duty);
	return EXIT_SUCCESS;
}

/*
 * A step that is refused on one node would run on, or wait for ever, on the others. One kill misses the nodes where
 * it has yet to start, so the kill is repeated until the step is gone, by a process that the step does not wait
 * for.
 */
static int end_step(uint32_t job, const char *step, const char *why)
{
	struct error error;

	log_line(LOG_NOTICE, "refused step %s: %s", step, why);
	if (text_number(step, 10) < 0)
		return EXIT_SUCCESS;
	if (daemon(0, 0) < 0)
		return EXIT_FAILURE;
	cluster_connect();
	clock_sleep(PAUSE_BEFORE_KILL);
	for (int kills = 0; kills < MOST_KILLS && jobs_kill_step(job, text_id(step), &error) == 0; kills++)
		clock_sleep(SECOND);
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

int main(int argc, char **argv)
{
	const char *node = getenv("SLURMD_NODENAME"), *task = argc > 1 ? argv[1] : "";
	uint32_t job = text_id(getenv("SLURM_JOB_ID"));

	worker_begin();
	log_open(node, job);
	slurm_conf_path_save(getenv("SLURM_CONF"));
	if (strcmp(task, WORKER_PROLOG) == 0)
		return run_duty(node, DEPTH_JOB, run_prolog);
	if (strcmp(task, WORKER_HEALTH) == 0)
		return run_duty(node, DEPTH_HEALTH, run_health);
	if (strcmp(task, WORKER_REFRESH) == 0)
		return run_duty(node, DEPTH_STEP, run_refresh);
	if (strcmp(task, WORKER_NOTIFY) == 0 && argc == 3)
		return notify(job, argv[2]);
	if (strcmp(task, WORKER_END_STEP) == 0 && argc == 4)
		return end_step(job, argv[2], argv[3]);
	fputs("This program is run by ib-check's prolog, health check and plugin. See ib-check(1).\n", stderr);
	return EXIT_FAILURE;
}
