#include <stdlib.h>

#include "drain/node_drain.h"
#include "job/job.h"
#include "job/starting_job.h"
#include "probe/port_query.h"
#include "slurm/cluster.h"
#include "slurm/nodes.h"
#include "util/log.h"
#include "util/worker.h"

#define RECHECK_PAUSE 250
#define TIME_TO_ACT (10 * SECOND)   /* what a wait must leave of the prolog's timeout, for the drain and the move */
#define TIME_TO_LAUNCH (5 * SECOND) /* and of the time in which a script must start */
#define TIME_TO_END (2 * SECOND)
#define CONTROLLER_PAUSE (3 * SECOND)
#define REGISTRATION_WAIT (5 * SECOND)

struct prolog {
	struct check check;
	struct starting_job job;
	struct site_files site;
	int64_t start, deadline;
	int64_t patience;  /* for how long from its start it may wait for others, and still have time to act */
	bool wait_was_cut; /* for the job's sake, with the link still down */
};

/* A warning is waited out only for a job that it would turn away, or while the node boots. */
static int64_t wait_wanted(const struct prolog *prolog)
{
	const struct check *check = &prolog->check;
	bool only_warns = check->verdict->severity == SEVERITY_WARN && !link_wait_is_booting(clock_uptime());

	if (prolog->job.mode.kind != MODE_STRICT && (check->config.observe || only_warns))
		return 0;
	return link_wait_for(check->verdict, &check->config, clock_uptime());
}

/* Checks again and again while a link may be coming up. */
static int check_until(struct prolog *prolog, int64_t deadline, struct error *error)
{
	while (wait_wanted(prolog) && clock_uptime() < deadline) {
		clock_sleep(RECHECK_PAUSE);
		if (check_run(&prolog->check, error) < 0)
			return -1;
	}
	return 0;
}

/* Gives the prolog this long from its start, unless Slurm would kill it first. */
static void allow(struct prolog *prolog, int64_t time)
{
	int64_t deadline = prolog->start + MIN(time, prolog->site.prolog_timeout - TIME_TO_END);

	if (deadline > prolog->deadline) {
		worker_extend(deadline - prolog->deadline);
		prolog->deadline = deadline;
	}
}

/*
 * How long this prolog can take. Slurm takes a script that is launched late for lost, and the launch waits for the
 * prolog of the first node, or under DeferBatch for all. Any other node must be ready when the script starts.
 */
static int64_t patience_of(const struct job *job, const struct cluster *cluster, int64_t hold)
{
	if (!job->is_batch)
		return DAY;
	if (job->starts_here || cluster->defers_batch || !cluster->delays_steps || !hold)
		return cluster->script_timeout;
	return wait_limit(hold, job);
}

/*
 * The wait must not cost the job. From 23.11 a reconfigure restarts slurmctld and then slurmd, which waits only
 * seconds for a prolog before it forgets the job.
 */
static int wait_after_boot(struct prolog *prolog, struct error *error)
{
	int64_t start = prolog->start, wanted = wait_wanted(prolog);
	struct cluster cluster, now;
	struct job job;

	if (cluster_load(&cluster, error) < 0 ||
	    jobs_load(&job, prolog->job.state.job, prolog->check.node, error) < 0)
		return -1;
	int64_t wait = MAX(LINK_WAIT, MIN(wanted, cluster.prolog_timeout - TIME_TO_ACT));
	int64_t limit = patience_of(&job, &cluster, prolog->site.plugin.hold);
	int64_t end = start + MIN(wait, limit - TIME_TO_LAUNCH);

	prolog->patience = MIN(limit - TIME_TO_END, cluster.prolog_timeout - TIME_TO_ACT);
	allow(prolog, MIN(wait + PROLOG_TIME_LIMIT, cluster.prolog_timeout - TIME_TO_END));
	do {
		if (check_until(prolog, MIN(end, clock_uptime() + CONTROLLER_PAUSE), error) < 0)
			return -1;
	} while (wait_wanted(prolog) && clock_uptime() < end &&
		 (cluster_load(&now, IGNORED) < 0 || now.started == cluster.started));
	prolog->wait_was_cut = wait_wanted(prolog) && clock_uptime() < start + wanted;
	return 0;
}

static int check_until_settled(struct prolog *prolog, struct error *error)
{
	if (check_run(&prolog->check, error) < 0)
		return -1;
	if (wait_wanted(prolog) > LINK_WAIT)
		return wait_after_boot(prolog, error);
	return check_until(prolog, prolog->start + LINK_WAIT, error);
}

/* A link that was not given its time to come up is not known to be faulty, so it drains nothing. */
static struct node_facts see_to_node(struct check *check, bool is_unsettled)
{
	struct node_facts node = { .record = &check->record };
	struct error error;

	check->is_unsettled = is_unsettled;
	if (node_drain_update(check, NULL, &node.drain, &error) < 0)
		log_line(LOG_ERR, "could not see to the drain: %s", error.text);
	const struct drain_memory *memory = history_of_node(&check->history, check->node);
	bool is_left = node.drain == DRAIN_LEFT_IN_SERVICE && memory;

	node.verdict = check->verdict;
	node.is_booting = is_left && is_unsettled;
	node.is_past_cap = is_left && (memory->why_in_service == IN_SERVICE_MAX_DRAINED ||
				       memory->why_in_service == IN_SERVICE_OUTAGE);
	return node;
}

static int see_to_job(struct prolog *prolog, struct error *error)
{
	const struct record *record = &prolog->check.record;
	int64_t message_timeout = prolog->site.message_timeout;
	struct starting_job *job = &prolog->job;

	if (check_until_settled(prolog, error) < 0)
		return -1;

	/* srun waits for a prolog twice as long as for one message. */
	if (record->severity == SEVERITY_FAIL || job->mode.kind == MODE_STRICT)
		allow(prolog, 2 * message_timeout - TIME_TO_END);
	prolog->check.patient_until = MIN(prolog->start + prolog->patience, prolog->deadline - message_timeout);
	struct node_facts node = see_to_node(&prolog->check, prolog->wait_was_cut);

	job->state.began_on_fault = record->severity == SEVERITY_FAIL;
	if (placement_is_in_question(job->mode.kind, &node))
		return move_job(&job->state, job->mode.kind, &node, prolog->deadline - message_timeout, error);
	if (record->severity == SEVERITY_FAIL && prolog->check.config.observe)
		log_line(LOG_NOTICE, "would move the job, but only observes: %s", record->summary);
	else if (record->severity > SEVERITY_INFO)
		log_line(LOG_NOTICE, "let the job run, warned: %s", record->summary);
	return 0;
}

/* slurmd gives the prolog the Comment, and only the controller has the AdminComment. */
static int fetch_remark(struct job_state *state, struct error *error)
{
	struct job job;

	cluster_connect();
	if (jobs_load(&job, state->job, "", error) < 0)
		return -1;
	remark_why_requeued(job.admin_comment, job.restarts, state->moved);
	return 0;
}

static int start_job(struct prolog *prolog, struct error *error)
{
	struct starting_job *job = &prolog->job;

	if (!job->has_mode)
		starting_job_take_mode(job, prolog->site.plugin.mode);
	int result = see_to_job(prolog, error);

	if (result == 0 && job->lacks_remark && !job->state.refused_run && job->mode.kind != MODE_OFF)
		result = fetch_remark(&job->state, error);
	starting_job_finish(job);

	/* Slurm puts off a job's first step for a minute or more if it comes before the node has registered. */
	if (prolog->check.is_just_resumed && !job->state.refused_run)
		nodes_wait_for_registration(prolog->check.node,
					    MIN(prolog->check.patient_until, clock_uptime() + REGISTRATION_WAIT));
	return result;
}

void prolog_run(void)
{
	struct prolog prolog = { .site = site_files_read(getenv("SLURM_CONF")), .start = clock_uptime() };
	struct error error;

	prolog.deadline = prolog.start + PROLOG_TIME_LIMIT;
	prolog.patience = MIN(prolog.site.message_timeout - TIME_TO_END, prolog.site.prolog_timeout - TIME_TO_ACT);
	starting_job_read(&prolog.job, &error);
	check_open_for_slurm(&prolog.check, getenv("SLURMD_NODENAME"), DEPTH_JOB);
	prolog.check.options.query_port = port_query_run;
	prolog.check.starting_job = prolog.job.state.job;

	/* With no job, as when it is run by hand, it only checks. */
	int result = prolog.job.state.job ? start_job(&prolog, &error) : check_run(&prolog.check, &error);

	if (result < 0)
		log_line(LOG_ERR, "took no further action: %s", error.text);
	else if (!prolog.job.state.job)
		see_to_node(&prolog.check, true);
	check_close(&prolog.check);
}
