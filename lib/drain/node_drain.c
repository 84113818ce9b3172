#include "drain/node_drain.h"

#include <string.h>
#include <unistd.h>

#include "check/stages.h"
#include "drain/backoff.h"
#include "drain/drain_steps.h"
#include "drain/loss_review.h"
#include "policy/link_wait.h"
#include "slurm/cluster.h"
#include "slurm/nodes.h"
#include "store/drain_state_file.h"
#include "util/file.h"
#include "util/log.h"
#include "util/paths.h"

#define LOCK_WAIT (8 * SECOND)

static bool has_flap(const struct check *check)
{
	return verdict_has(check->verdict, CODE_FLAP, SEVERITY_WARN);
}

static uint32_t fault_of(const struct check *check)
{
	const struct finding *worst = check->verdict->findings;
	const struct config *config = &check->config;
	uint32_t figures[] = { worst->code, config->observe, config->max_drained.share, config->max_drained.least };

	return text_hash(text_hash(HASH_START, figures, sizeof(figures)), worst->subject, strlen(worst->subject)) |
	       1;
}

/* The record is that of a later probe, if one overtook this check. */
static struct condition condition_of(const struct check *check)
{
	const struct verdict *verdict = check->verdict;
	const struct record *record = &check->record;
	bool failing = verdict->severity == SEVERITY_FAIL && record->severity == SEVERITY_FAIL;
	int64_t uptime = clock_uptime();

	return (struct condition){
		.by_health = check->options.depth == DEPTH_HEALTH,
		.observe = check->config.observe,
		.failing = failing,

		/* After a reboot a dead link has no LID, and on a node without a history it only warns. */
		.clean = record->severity == SEVERITY_NOTE || (record->severity == SEVERITY_WARN && record->usable),
		.code = failing ? verdict->findings[0].code : CODE_COUNT,
		.fault = failing || has_flap(check) ? fault_of(check) : 0,
		.endangers_fabric = verdict_endangers_fabric(verdict),
		.has_errors = verdict_has(verdict, CODE_ERRORS, SEVERITY_FAIL),
		.settle = link_wait_is_booting(uptime) ? link_wait_for(verdict, &check->config, uptime) : 0,
		.resume_after = check->config.resume_after,
	};
}

static void note_check(struct drain_update *update)
{
	struct moment now = clock_moment();

	drain_note_check(&update->state, &update->condition, &now);
}

static int check_again(struct drain_update *update, struct error *error)
{
	if (check_run(update->check, error) < 0)
		return -1;
	update->condition = condition_of(update->check);
	note_check(update);
	return 0;
}

static int forgive(struct drain_update *update, struct error *error)
{
	struct check *check = update->check;

	log_line(LOG_NOTICE, "an admin resumed the node, so its history no longer counts: %s",
		 check->record.summary);
	if (node_history_edit(check, HISTORY_FORGIVE, NULL, error) < 0)
		log_failure(error->text);
	update->state.failing_since = 0;
	return check_again(update, error);
}

/*
 * Loads the node table unless an outage forbids it, and sees what the other nodes' notes make of this one's losses.
 */
static int look_at_others(struct drain_update *update, struct error *error)
{
	struct check *check = update->check;
	struct loss_review review;
	int may_load = update->has_turn ? 1 : backoff_may_load(&update->state, &update->condition, error);

	if (may_load <= 0)
		return may_load;
	const struct noted_node *self = node_notes_reload(&update->table, check->node, error);

	if (!self || loss_review_fabric(check, &update->table, &review, error) < 0)
		return -1;
	update->in_slurm = self->state;
	if (review.excused && has_flap(check) &&
	    (check_again(update, error) < 0 || nodes_load_state(check->node, &update->in_slurm, error) < 0))
		return -1;
	update->down_together = review.down_together && update->condition.failing;
	update->was_fabrics = loss_review_drains(&update->state);
	if (update->condition.by_health)
		backoff_after_load(&update->state, &update->table);
	return 0;
}

static int decide(struct drain_update *update, struct error *error)
{
	const struct condition *condition = &update->condition;
	const struct node_state *in_slurm = &update->in_slurm;
	enum drain_step step = drain_decide(&update->state, condition, in_slurm);

	if (step == STEP_FORGIVE) {
		if (forgive(update, error) < 0)
			return -1;
		step = drain_decide(&update->state, condition, in_slurm);
	}
	bool may_be_fabrics = condition->by_health && drain_is_for_a_loss(in_slurm) &&
			      update->state.loss_serials[0] && loss_review_is_open();

	if (!drain_needs_count(step, condition, in_slurm) && !may_be_fabrics)
		return step;
	if (look_at_others(update, error) < 0)
		return -1;
	return drain_decide(&update->state, condition, in_slurm);
}

static int ask_and_act(struct drain_update *update, struct error *error)
{
	const struct condition *condition = &update->condition;
	const struct node_state *in_slurm = &update->in_slurm;

	cluster_connect();
	if (drain_looks_around_first(&update->state, condition)) {
		int may_load = backoff_may_load(&update->state, condition, error);

		if (may_load == 0)
			drain_steps_wait_for_turn(update);
		if (may_load <= 0)
			return may_load;
		update->has_turn = true;
	}
	int step = nodes_load_state(update->check->node, &update->in_slurm, error) < 0 ? -1 : decide(update, error);

	if (step < 0)
		return -1;
	if (condition->failing)
		update->result = in_slurm->drained_by == BY_NOBODY ? DRAIN_WITHHELD : DRAIN_IN_FORCE;
	if (in_slurm->drained_by != BY_NOBODY || in_slurm->busy)
		update->state.withheld = in_slurm->drained_by == BY_NOBODY ? WITHHELD_NODE_BUSY : WITHHELD_NOT;
	if (condition->failing && in_slurm->drained_by == BY_ADMIN && !condition->by_health)
		log_line(LOG_NOTICE, "left an admin's drain as it is: %s", update->check->record.summary);
	if (drain_is_for_a_loss(in_slurm) && (update->down_together || (update->was_fabrics && condition->clean)))
		return drain_steps_give_back(update, error);

	switch (step) {
	case STEP_DRAIN:
		return drain_steps_drain(update, error);
	case STEP_RESTATE:
		return drain_steps_restate(update, error);
	case STEP_RECOUNT:
		return drain_steps_recount(update, error);
	case STEP_UNDRAIN:
		return drain_steps_undrain(update, "it is mended", error);
	default:
		return 0;
	}
}

static int update_drain(struct drain_update *update, struct error *error)
{
	const struct condition *condition = &update->condition;
	uint32_t last_fault = update->state.fault;

	note_check(update);
	int excused = loss_review_maintenance(update->check, error);

	if (excused < 0 && condition->failing)
		return -1;
	if (excused > 0 && has_flap(update->check) && check_again(update, error) < 0)
		return -1;
	if (drain_must_ask(&update->state, condition))
		return ask_and_act(update, error);

	/* A flap that drains nothing, as under Action=observe or Warn=flap, may be the fabric's all the same. */
	if (condition->by_health && has_flap(update->check) && condition->fault == last_fault &&
	    loss_review_is_open()) {
		cluster_connect();
		if (look_at_others(update, error) < 0)
			return -1;
	}
	if (!drain_is_due(&update->state, condition))
		drain_steps_withhold(update, condition->failing ? WITHHELD_FIRST_FAILURE : WITHHELD_NOT);
	else if (condition->observe && drain_steps_withhold(update, WITHHELD_OBSERVE))
		log_line(LOG_WARNING, "would drain the node, but only observes: %s", update->check->record.summary);
	return 0;
}

static int update_locked(struct drain_update *update, struct error *error)
{
	struct error unsaved;

	drain_state_file_read(update->check->node, &update->state);
	int result = update_drain(update, error);

	if (drain_state_file_save(&update->state, &unsaved) < 0)
		log_failure(unsaved.text);
	node_notes_free(&update->table);
	return result;
}

int node_drain_update(struct check *check, enum drain_result *result, struct error *error)
{
	struct drain_update update = { .check = check, .condition = condition_of(check) };
	int status = 0;

	*result = DRAIN_NOT_TRIED;
	bool is_stored = drain_state_file_read(check->node, &update.state);

	/* A health check always leaves a drain state, so that its absence from the run folder tells of a reboot. */
	if (!drain_concerns(&update.state, &update.condition) && (is_stored || !update.condition.by_health) &&
	    !node_drain_has_new_loss(check))
		return 0;

	/* Jobs that start together take turns, so that one drain is made, and counted once. */
	int lock = file_open_private(RUN_FOLDER "/drain.lock", error);

	if (lock < 0)
		return -1;
	if (file_lock(lock, clock_uptime() +
				    (update.condition.failing || update.condition.by_health ? LOCK_WAIT : 0)) == 0)
		status = update_locked(&update, error);
	else if (update.condition.failing)
		status = error_set(error, "another check still waits for the controller");
	close(lock);

	if (status == 0)
		*result = update.result;

	/* The record says whether the node is drained for 1X SDR. */
	if (update.condition.endangers_fabric)
		node_record_save(check);
	return status;
}
