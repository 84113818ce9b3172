#include "job/prolog.h"

#include <stdlib.h>

#include "check/stages.h"
#include "drain/node_drain.h"
#include "job/site_files.h"
#include "policy/comment.h"
#include "policy/link_wait.h"
#include "policy/placement.h"
#include "slurm/cluster.h"
#include "state/conf_path.h"
#include "state/job_file.h"
#include "state/node_jobs.h"
#include "util/file.h"
#include "util/log.h"
#include "util/macros.h"
#include "util/worker.h"

#define RECHECK_PAUSE 250
#define TIME_TO_ACT (10 * SECOND)   /* what a wait must leave of the prolog's timeout, for the drain and the move */
#define TIME_TO_LAUNCH (5 * SECOND) /* and of the time in which a script must start */
#define CONTROLLER_PAUSE (3 * SECOND)

static void take_mode(struct starting_job *job, struct mode mode)
{
	job->mode = mode;
	job->has_mode = true;
	job->state.may_restart = mode.requeue;
	mode.requeue = false;
	text_copy(job->state.mode, sizeof(job->state.mode), mode_name(mode));
}

static void read_job(struct starting_job *job)
{
	const char *option = getenv("SPANK_" MODE_VARIABLE), *comment = getenv("SLURM_JOB_COMMENT");
	uint32_t id = text_id(getenv("SLURM_JOB_ID"));
	unsigned restarts = text_id(getenv("SLURM_JOB_RESTART_COUNT"));
	struct mode mode = { 0 };
	struct error error;

	*job = (struct starting_job){
		.lacks_note = restarts && comment && !comment_takes_notes(comment),
		.state.job = id < FIRST_UNALLOCATED_JOB ? id : 0,
	};
	job->was_turned_away = restarts && job_state_file_read(job->state.job).was_objected_to;
	comment_why_requeued(comment, restarts, job->state.moved);
	if (option && mode_parse(option, &mode, &error) == 0)
		take_mode(job, mode);
	else if (option)
		log_line(LOG_NOTICE, "ignored the job's option: %s", error.text);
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

/* On a sound node all modes are alike, so only another costs the reading of Slurm's files. */
static int check_for_job(struct check *check, struct starting_job *job, struct error *error)
{
	if (check_run(check, error) < 0)
		return -1;
	if (!job->has_site && !record_suits_strict(&check->record)) {
		job->site = site_plugin_read(getenv("SLURM_CONF"));
		job->has_site = true;
		if (!job->has_mode)
			take_mode(job, job->site.mode);
	}
	return 0;
}

/* Checks again and again while a link may be coming up. */
static int check_until(struct check *check, struct starting_job *job, int64_t deadline, struct error *error)
{
	while (wait_wanted(check, job) && clock_uptime() < deadline) {
		clock_sleep(RECHECK_PAUSE);
		if (check_for_job(check, job, error) < 0)
			return -1;
	}
	return 0;
}

/*
 * The wait must not cost the job. From 23.11 a reconfigure restarts slurmctld and then slurmd, which waits only
 * seconds for a prolog before it forgets the job.
 */
static int wait_after_boot(struct check *check, struct starting_job *job, int64_t start, struct error *error)
{
	int64_t wait = wait_wanted(check, job), patience;
	struct cluster cluster, now;
	struct error away;

	if (cluster_load(&cluster, error) < 0 ||
	    job_action_patience(job, check->node, &cluster, &patience, error) < 0)
		return -1;
	wait = MAX(LINK_WAIT, MIN(wait, cluster.prolog_timeout - TIME_TO_ACT));
	int64_t end = start + MIN(wait, patience - TIME_TO_LAUNCH);

	if (cluster.holds_steps)
		worker_extend(wait);
	do {
		if (check_until(check, job, MIN(end, clock_uptime() + CONTROLLER_PAUSE), error) < 0)
			return -1;
	} while (wait_wanted(check, job) && clock_uptime() < end &&
		 (cluster_load(&now, &away) < 0 || now.started == cluster.started));

	/* A job that is back has given the link its time between its two waits, unless a restart ended this one. */
	job->wait_was_cut = wait_wanted(check, job) && clock_uptime() < (job->was_turned_away ? end : start + wait);
	return 0;
}

static int check_until_settled(struct check *check, struct starting_job *job, struct error *error)
{
	int64_t start = clock_uptime();

	if (check_for_job(check, job, error) < 0)
		return -1;
	if (wait_wanted(check, job) > LINK_WAIT)
		return wait_after_boot(check, job, start, error);
	return check_until(check, job, start + LINK_WAIT, error);
}

/* A link that was not given its time to come up is not known to be faulty, so it drains nothing. */
static int see_to_node(struct check *check, const struct starting_job *job, struct node_facts *node,
		       struct error *error)
{
	*node = (struct node_facts){ .record = &check->record, .verdict = check->verdict };
	check->is_unsettled = job->wait_was_cut;
	if (node_drain_update(check, NULL, &node->drain, error) < 0)
		return -1;
	node->has_lasted = job->was_turned_away || check_failing_for(check) >= LASTING_FAULT;
	return 0;
}

static int see_to_job(struct check *check, struct starting_job *job, struct error *error)
{
	const struct record *record = &check->record;
	struct node_facts node;

	if (check_until_settled(check, job, error) < 0 || see_to_node(check, job, &node, error) < 0)
		return -1;
	job->state.began_on_fault = record->severity == SEVERITY_FAIL;

	/* Only the controller knows what kind of job it is, so this asks about the kind that is most particular. */
	if (placement_objection(job->mode.kind, true, &node) != OBJECTION_NONE)
		return job_action_take(job, &node, error);
	if (record->severity == SEVERITY_FAIL && check->config.observe)
		log_line(LOG_NOTICE, "would move the job, but only observes: %s", record->summary);
	else if (record->severity > SEVERITY_INFO)
		log_line(LOG_NOTICE, "let the job run, warned: %s", record->summary);
	return 0;
}

static int start_job(struct check *check, struct starting_job *job, struct error *error)
{
	/* Saved first, so that a strict job stays strict even if this process is cut short. */
	save_job_state(job);
	int result = probe_lock_share(check) ? 0 : see_to_job(check, job, error);

	if (result == 0 && job->lacks_note && !job->state.refused_run && job->mode.kind != MODE_OFF)
		result = job_action_recall_move(job, error);
	if (job->has_site || job->lacks_note)
		save_job_state(job);
	return result;
}

static int check_only(struct check *check, struct error *error)
{
	enum drain_result ignored;

	check->is_unsettled = true;
	return check_run(check, error) < 0 ? -1 : node_drain_update(check, NULL, &ignored, error);
}

void prolog_run(void)
{
	struct starting_job job;
	struct check check;
	struct error error;

	conf_path_save(getenv("SLURM_CONF"));
	check_open_for_slurm(&check, getenv("SLURMD_NODENAME"), DEPTH_JOB);
	read_job(&job);
	check.starting_job = job.state.job;

	/* With no job, as when it is run by hand, it only checks. */
	if ((job.state.job ? start_job(&check, &job, &error) : check_only(&check, &error)) < 0)
		log_line(LOG_ERR, "took no further action: %s", error.text);
	if (job.state.job)
		node_jobs_note_start(job.state.job);
	check_close(&check);
}
