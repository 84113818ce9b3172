#include "hooks/prolog.h"

#include <stdlib.h>

#include "check/stages.h"
#include "drain/node_drain.h"
#include "policy/comment.h"
#include "policy/link_wait.h"
#include "policy/placement.h"
#include "slurm/cluster.h"
#include "store/conf_path.h"
#include "store/job_state_file.h"
#include "util/file.h"
#include "util/log.h"
#include "util/macros.h"
#include "util/worker.h"

#define RECHECK_PAUSE 250
#define TIME_TO_ACT (10 * SECOND) /* what a wait must leave of Slurm's timeout, for the drain and the move */

static void read_job(struct starting_job *job)
{
	const char *option = getenv("SPANK_" MODE_VARIABLE);
	struct error error;

	*job = (struct starting_job){
		.nodes = text_id(getenv("SLURM_JOB_NUM_NODES")),
		.state.job = text_id(getenv("SLURM_JOB_ID")),
	};
	comment_last_note(getenv("SLURM_JOB_COMMENT"), job->state.moved);
	if (option && mode_parse(option, &job->mode, &error) < 0)
		log_line(LOG_NOTICE, "ignored the job's option: %s", error.text);
	else if (option)
		text_copy(job->state.mode, sizeof(job->state.mode), mode_name(job->mode));
}

static void save_job_state(const struct starting_job *job)
{
	struct error error;
	int fd = job_state_file_open(&error);

	if (fd < 0 || job_state_file_save(fd, &job->state, &error) < 0)
		log_failure(error.text);
	file_close(fd);
}

/* A warning is waited out only for a job that it would turn away, or while the node boots. */
static int64_t wait_wanted(const struct check *check, const struct starting_job *job)
{
	bool only_warns = check->verdict->severity == SEVERITY_WARN && !link_wait_is_booting(clock_uptime());

	if (job->mode.kind != MODE_STRICT && (check->config.observe || only_warns))
		return 0;
	return link_wait_for(check->verdict, &check->config, clock_uptime());
}

/* Checks again and again while a link may be coming up. */
static int check_until_settled(struct check *check, const struct starting_job *job, struct error *error)
{
	int64_t start = clock_uptime();
	struct cluster cluster;

	if (check_run(check, error) < 0)
		return -1;
	int64_t wait = wait_wanted(check, job);

	if (wait > LINK_WAIT) {
		if (cluster_load(&cluster, error) < 0)
			return -1;
		wait = MAX(LINK_WAIT, MIN(wait, cluster.prolog_timeout - TIME_TO_ACT));
		if (cluster.holds_steps)
			worker_extend(wait);
	}
	while (wait_wanted(check, job) && clock_uptime() < start + wait) {
		clock_sleep(RECHECK_PAUSE);
		if (check_run(check, error) < 0)
			return -1;
	}
	return 0;
}

static int start_job(struct check *check, struct starting_job *job, struct error *error)
{
	const struct record *record = &check->record;
	enum drain_result drain = DRAIN_NOT_TRIED;

	/* Saved first, so that a strict job stays strict even if this process is cut short. */
	save_job_state(job);
	if (probe_lock_share(check))
		return 0;
	if (check_until_settled(check, job, error) < 0 ||
	    (node_drain_is_needed(check) && node_drain_update(check, &drain, error) < 0))
		return -1;
	if (placement_in_question(job->mode.kind, record, drain)) {
		if (job_action_take(job, record, drain, error) < 0)
			return -1;
		save_job_state(job);
	} else if (record->severity == SEVERITY_FAIL && check->config.observe) {
		log_line(LOG_NOTICE, "would move the job, but only observes: %s", record->summary);
	} else if (record->severity > SEVERITY_NOTE) {
		log_line(LOG_NOTICE, "let the job run, warned: %s", record->summary);
	}
	return 0;
}

void prolog_run(void)
{
	struct starting_job job;
	struct check check;
	struct error error;

	conf_path_save(getenv("SLURM_CONF"));
	check_open_for_slurm(&check, getenv("SLURMD_NODENAME"), DEPTH_JOB);
	read_job(&job);

	/* Run by hand, with no job, it only checks. */
	if ((job.state.job ? start_job(&check, &job, &error) : check_run(&check, &error)) < 0)
		log_line(LOG_ERR, "took no further action: %s", error.text);
	check_close(&check);
}
