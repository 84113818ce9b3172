/* A faulty node moves or ends the job itself, in its prolog, and tells no other node. job/placement.h decides. */
#include "job/job.h"
#include "job/loan.h"
#include "slurm/cluster.h"
#include "util/log.h"

struct move {
	struct job job;
	struct job_facts facts;
	const struct node_facts *node;
	char why[SUMMARY_SIZE];
	struct loan_plan plan;
	enum placement placement;
};

/* A starting job's reason is usually Prolog. A hold or PrologFlags=NoHold hides that, so slurm.conf decides. */
static int find_whether_starting(const struct job *job, bool *is_starting, struct error *error)
{
	struct cluster cluster;

	*is_starting = job->starts_here || job->awaits_prolog;
	if (*is_starting)
		return 0;
	if (cluster_load(&cluster, error) < 0)
		return -1;
	*is_starting = job->is_batch ? cluster.runs_prolog_at_allocation : cluster.delays_steps;
	return 0;
}

/* A job that another node has just requeued must not come back to this one either. */
static int decide(struct move *move, uint32_t id, struct error *error)
{
	const char *name = move->node->record->node;
	struct job_facts *facts = &move->facts;
	struct job *job = &move->job;
	struct error why;

	if (jobs_load(job, id, name, error) < 0 ||
	    (!job->is_over && find_whether_starting(job, &facts->is_starting, error) < 0))
		return -1;
	if ((job->is_over ? job->is_pending : facts->is_starting) && placement_wants_exclusion(facts, move->node)) {
		facts->can_exclude = loan_plan(&move->plan, job, name, &why) == 0;
		facts->needs_node = move->plan.is_needed;
		if (!facts->can_exclude)
			log_line(LOG_NOTICE, "will not exclude the node, as %s", why.text);
	}
	move->placement = placement_decide(facts, move->node);
	return 0;
}

static void leave_remark(const struct move *move, enum remark_kind kind)
{
	struct remark remark = remark_make(kind, move->node->record->node, move->job.restarts, move->why);

	job_remarks_add(&move->job, &remark);
}

/* A call that timed out may have been carried out, but each of these can be repeated. */
static int carry_out(const struct move *move, struct error *error)
{
	char text[NODE_NAME_SIZE + SUMMARY_SIZE + 64];

	if (move->placement == PLACE_MOVE)
		return requeue_safely(&move->job, error);
	if (move->placement != PLACE_RUN)
		leave_remark(move, move->placement == PLACE_END ? REMARK_ENDED : REMARK_REFUSED);
	text_format(text, sizeof(text), "ib-check: %s: the job cannot run on this node: %s",
		    move->node->record->node, move->why);
	return move->placement == PLACE_END ? jobs_end(&move->job, text, error) : 0;
}

static bool may_try_again(const struct move *move, int64_t last_try, const struct error *error)
{
	if (move->job.is_forgotten || clock_uptime() + SECOND >= last_try)
		return false;
	log_line(LOG_NOTICE, "waits for the controller: %s", error->text);
	clock_sleep(SECOND);
	return true;
}

static bool exclude(const struct move *move)
{
	struct error error;

	if (!move->facts.can_exclude || (move->placement != PLACE_MOVE && !move->job.is_pending))
		return false;
	if (loan_make(&move->plan, &move->job, &error) == 0)
		return true;
	log_line(LOG_NOTICE, "excluded no node: %s", error.text);
	return false;
}

static void finish(const struct move *move, struct job_state *state)
{
	static const char *const actions[] = {
		[PLACE_RUN] = "left the job as it is",
		[PLACE_MOVE] = "requeued the job",
		[PLACE_END] = "ended the job",
		[PLACE_REFUSE] = "will refuse the job's steps",
	};
	bool is_moved = move->placement == PLACE_MOVE, has_excluded = exclude(move);

	log_line(LOG_NOTICE, "%s%s: %s", move->job.is_pending ? "found the job requeued" : actions[move->placement],
		 has_excluded ? " to run on other nodes" : "", move->why);
	if (is_moved)
		leave_remark(move, REMARK_MOVED);
	state->turned_away += is_moved && !has_excluded && move->node->drain != DRAIN_IN_FORCE;

	/* slurmd launches the script as soon as the prolog ends, which can be before it hears of a requeue. */
	if (move->placement != PLACE_RUN)
		state->refused_run = move->job.restarts + 1;
	state->is_requeued = is_moved;
}

int move_job(struct job_state *state, enum mode_kind mode, const struct node_facts *node, int64_t last_try,
	     struct error *error)
{
	struct move move = {
		.facts = { &move.job, mode, .tries = state->turned_away },
		.node = node,
		.plan = { mode == MODE_STRICT ? LOAN_DOUBTFUL : LOAN_CUT_OFF, node->record->node },
	};
	int result;

	/* The record may be a later check's, of a node that has mended since this prolog drained it. */
	text_copy(move.why, sizeof(move.why), record_complaint(node->record));
	reason_summarize_verdict(move.why, node->verdict);
	cluster_connect();
	while ((result = decide(&move, state->job, error)) < 0 && may_try_again(&move, last_try, error))
		continue;
	if (result == 0)
		while ((result = carry_out(&move, error)) < 0 && may_try_again(&move, last_try, error))
			continue;
	if (result == 0)
		finish(&move, state);
	loan_plan_free(&move.plan);
	return result;
}
