#include "drain/drain_steps.h"

#include "drain/drainer.h"
#include "drain/loss_review.h"
#include "slurm/drain_count.h"
#include "slurm/nodes.h"
#include "store/drain_state_file.h"
#include "util/log.h"

static void compose(const struct drain_update *update, char reason[REASON_SIZE])
{
	reason_compose(reason, update->check->record.summary,
		       drain_resume(&update->state, &update->condition, &update->in_slurm));
}

/* Saved before each change, so that if we die or the answer is lost, the next check asks the controller. */
static int mark_unknown(struct drain_update *update, struct error *error)
{
	update->state.owner = OWNER_UNKNOWN;
	return drain_state_file_save(&update->state, error);
}

bool drain_steps_withhold(struct drain_update *update, enum withheld why)
{
	bool is_news = !update->condition.by_health || update->state.withheld != why;

	update->state.withheld = why;
	return is_news;
}

static void decline(struct drain_update *update, enum withheld why, const char *because)
{
	char reason[REASON_SIZE];

	compose(update, reason);
	if (drain_steps_withhold(update, why))
		log_line(LOG_WARNING, "did not drain the node, as %s: %s", because, reason);
}

void drain_steps_wait_for_turn(struct drain_update *update)
{
	decline(update, WITHHELD_OUTAGE, "so many nodes fail that it waits for its turn");
}

static enum withheld withheld_for(enum drain_outcome outcome)
{
	switch (outcome) {
	case DRAIN_NODE_BUSY:
		return WITHHELD_NODE_BUSY;
	case DRAIN_UNDER_MAINTENANCE:
		return WITHHELD_MAINTENANCE;
	case DRAIN_PAST_MAX:
	case DRAIN_LAST_OF_PARTITION:
		return WITHHELD_MAX_DRAINED;
	default:
		return WITHHELD_NOT;
	}
}

int drain_steps_drain(struct drain_update *update, struct error *error)
{
	const struct check *check = update->check;
	char reason[REASON_SIZE];
	struct drain_request request = { check->node, reason, &check->config, update->condition.endangers_fabric };

	if (update->down_together) {
		decline(update, WITHHELD_FABRIC_EVENT, "other hosts lost their links with it");
		return 0;
	}
	if (update->table.count == 0 && !request.endangers_fabric && !update->in_slurm.maintenance) {
		if (update->state.withheld != WITHHELD_MAX_DRAINED &&
		    update->state.withheld != WITHHELD_FABRIC_EVENT)
			drain_steps_wait_for_turn(update);
		return 0;
	}
	compose(update, reason);
	int outcome = mark_unknown(update, error) < 0
			      ? -1
			      : drainer_drain(&request, &update->in_slurm, &update->table, error);

	if (outcome < 0)
		return -1;
	update->result = outcome <= DRAIN_ALREADY_ADMINS ? DRAIN_IN_FORCE : DRAIN_WITHHELD;
	update->state.owner = OWNER_NONE;
	if (outcome == DRAIN_MADE) {
		drain_note_made(&update->state, loss_review_serial(check));
		log_line(LOG_WARNING, "drained the node: %s", reason);
	} else {
		decline(update, withheld_for(outcome), drainer_why_not(outcome));
	}
	return 0;
}

int drain_steps_restate(struct drain_update *update, struct error *error)
{
	char reason[REASON_SIZE];

	text_copy(reason, sizeof(reason), update->in_slurm.reason.text);
	if (update->condition.failing && update->in_slurm.reason.resume == RESUME_WHEN_CLEAN)
		compose(update, reason);
	if (nodes_drain(update->check->node, reason, error) < 0)
		return -1;
	log_line(LOG_NOTICE, "restated the drain: %s", reason);
	return 0;
}

int drain_steps_undrain(struct drain_update *update, const char *why, struct error *error)
{
	if (mark_unknown(update, error) < 0 || nodes_undrain(update->check->node, error) < 0)
		return -1;
	update->state.owner = OWNER_NONE;
	log_line(LOG_NOTICE, "undrained the node, as %s: %s", why, update->in_slurm.reason.text);
	return 0;
}

/* An admin who drains the rest of a partition does not bring a faulty node back. */
int drain_steps_recount(struct drain_update *update, struct error *error)
{
	const struct max_drained *max = &update->check->config.max_drained;
	const struct noted_node *self = node_notes_find(&update->table, update->check->node);

	if (!self)
		return 0;
	struct drain_count count = drain_count_take(&update->table, self, max, NULL);

	if (max_drained_rule(max, &count) != MAX_DRAINED_UNDO)
		return 0;
	update->state.withheld = WITHHELD_MAX_DRAINED;
	return drain_steps_undrain(update, "MaxDrained is passed", error);
}

int drain_steps_give_back(struct drain_update *update, struct error *error)
{
	update->state.withheld = update->condition.failing ? WITHHELD_FABRIC_EVENT : WITHHELD_NOT;
	update->result = update->condition.failing ? DRAIN_WITHHELD : DRAIN_NOT_TRIED;
	return drain_steps_undrain(update, "other hosts shared its loss", error);
}
