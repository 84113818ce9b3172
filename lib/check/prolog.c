#include "check/prolog.h"

#include "check/drain.h"
#include "check/probe_lock.h"
#include "policy/link_wait.h"
#include "slurm/cluster.h"
#include "slurm/jobs.h"
#include "util/log.h"
#include "util/macros.h"
#include "util/worker.h"

#define RECHECK_PAUSE 250
#define TIME_TO_ACT (10 * SECOND) /* of Slurm's retry, what a wait must leave for the drain and the move */

/* A warning is waited out only for a job that it would turn away, or while the node boots. */
static int64_t wait_wanted(const struct duty *duty, const struct arrival *arrival)
{
	const struct check *check = &duty->check;
	bool strict = arrival->mode.kind == MODE_STRICT;

	if (!strict && (check->config.observe ||
			(check->verdict->severity == SEVERITY_WARN && !link_wait_is_booting(clock_uptime()))))
		return 0;
	return link_wait_for(check->verdict, &check->config, clock_uptime());
}

static int check_patiently(struct duty *duty, const struct arrival *arrival, struct error *error)
{
	int64_t start = clock_uptime();
	struct cluster cluster;

	if (duty_check(duty, error) < 0)
		return -1;
	int64_t wait = wait_wanted(duty, arrival);
	if (wait > LINK_WAIT) {
		cluster_connect();
		if (cluster_load(&cluster, error) < 0)
			return -1;
		wait = MAX(LINK_WAIT, MIN(wait, cluster.prolog_timeout - TIME_TO_ACT));
		if (cluster.holds_steps)
			worker_extend(wait);
	}
	while (wait_wanted(duty, arrival) && clock_uptime() < start + wait) {
		clock_sleep(RECHECK_PAUSE);
		if (duty_check(duty, error) < 0)
			return -1;
	}
	return 0;
}

static int annotate(struct job *job, const char *what, const struct duty *duty, unsigned move, struct error *error)
{
	if (!comment_add(job->comment, what, duty->check.node, move, record_complaint(&duty->record)))
		return 0;
	return jobs_save_comment(job, error);
}

/* The note comes first: it counts the moves, and a move that went uncounted could be repeated for ever. */
static int move(struct job *job, const struct duty *duty, bool exclude, struct error *error)
{
	if (annotate(job, "moved off", duty, job->facts.moves + exclude, error) < 0 || jobs_requeue(job, error) < 0)
		return -1;
	return exclude ? jobs_exclude(job, duty->check.node, error) : 0;
}

static int end(struct job *job, const struct duty *duty, struct error *error)
{
	char text[REASON_SIZE + NODE_NAME_SIZE];

	text_format(text, sizeof(text), "ib-check: %s: the job cannot run on this node: %s", duty->check.node,
		    record_complaint(&duty->record));
	if (annotate(job, "ended on", duty, 0, error) < 0)
		duty_complain(error->text);
	return jobs_end(job, text, error);
}

static int carry_out(enum placement placement, struct job *job, const struct duty *duty, struct error *error)
{
	switch (placement) {
	case PLACE_MOVE:
	case PLACE_MOVE_AND_EXCLUDE:
		return move(job, duty, placement == PLACE_MOVE_AND_EXCLUDE, error);
	case PLACE_EXCLUDE:
		return jobs_exclude(job, duty->check.node, error);
	case PLACE_END:
		return end(job, duty, error);
	case PLACE_REFUSE:
		return annotate(job, "refused on", duty, 0, error);
	default:
		return 0;
	}
}

static int place(struct duty *duty, struct arrival *arrival, enum drain_result drain_result, struct error *error)
{
	static const char *const actions[] = {
		[PLACE_RUN] = "left the job as it is",
		[PLACE_MOVE] = "requeued the job",
		[PLACE_MOVE_AND_EXCLUDE] = "requeued the job to run on other nodes",
		[PLACE_EXCLUDE] = "excluded the node from the requeued job",
		[PLACE_END] = "ended the job",
		[PLACE_REFUSE] = "will refuse the job's steps",
	};
	struct job job = { .id = arrival->job, .size.nodes = arrival->nodes };

	cluster_connect();
	if (jobs_load(&job, duty->check.node, drain_result != DRAIN_IN_FORCE, error) < 0)
		return -1;
	enum placement placement = placement_decide(arrival->mode.kind, &duty->record, drain_result, &job.facts);
	if (carry_out(placement, &job, duty, error) < 0)
		return -1;

	/*
	 * slurmd launches the script as soon as the prolog ends, which can be before
	 * word of a requeue reaches it.
	 */
	arrival->job_state.refused = placement != PLACE_RUN;
	log_line(LOG_NOTICE, "%s: %s", actions[placement], record_complaint(&duty->record));
	return 0;
}

static int see_to_job(struct duty *duty, struct arrival *arrival, struct error *error)
{
	enum drain_result drain_result;

	if (turn_share(&duty->check, &duty->record))
		return 0;
	if (check_patiently(duty, arrival, error) < 0 || tend_node(duty, false, &drain_result, error) < 0)
		return -1;
	if (placement_in_question(arrival->mode.kind, &duty->record, drain_result))
		return place(duty, arrival, drain_result, error);
	if (duty->record.severity == SEVERITY_FAIL && duty->check.config.observe)
		log_line(LOG_NOTICE, "would move the job, but only observes: %s", duty->record.summary);
	else if (duty->record.severity > SEVERITY_NOTE)
		log_line(LOG_NOTICE, "let the job run, warned: %s", duty->record.summary);
	return 0;
}

int admit_job(struct duty *duty, struct arrival *arrival, struct error *error)
{
	/* Saved first too, so that a strict job stays strict even if this process is cut short. */
	arrival_save_ticket(arrival);
	int result = see_to_job(duty, arrival, error);
	if (arrival->job_state.refused)
		arrival_save_ticket(arrival);
	return result;
}
