#include "policy/drain.h"

#include "policy/fabric_event.h"

bool drain_is_ours(const struct drain_state *drain_state)
{
	return drain_state->owner == OWNER_US || drain_state->owner == OWNER_ADMIN;
}

bool drain_concerns(const struct drain_state *drain_state, const struct condition *condition)
{
	return condition->failing || condition->fault || drain_state->failing_since || drain_state->fault ||
	       drain_is_ours(drain_state) ||
	       (condition->by_health && (drain_state->owner == OWNER_UNKNOWN || drain_state->drains[0]));
}

void drain_note_check(struct drain_state *drain_state, const struct condition *condition,
		      const struct moment *moment)
{
	if (lifetime_advance(&drain_state->lifetime, moment))
		drain_state->failing_since = drain_state->clean_since = 0;
	int64_t now = drain_state->lifetime.now;

	for (int i = 0; i < DRAINS_A_DAY; i++)
		if (now - drain_state->drains[i] > DAY)
			drain_state->drains[i] = drain_state->loss_serials[i] = 0;
	if (drain_state->fault != condition->fault) {
		drain_state->fault = condition->fault;
		drain_state->withheld = WITHHELD_NOT;
		drain_state->wait_until = 0;
	}
	if (!condition->failing)
		drain_state->failing_since = 0;
	else if (condition->by_health && !drain_state->failing_since)
		drain_state->failing_since = now;
	if (!condition->clean)
		drain_state->clean_since = 0;
	else if (!drain_state->clean_since)
		drain_state->clean_since = now;
	drain_state->was_clean |= condition->clean;
	if (condition->clean && drain_state->owner == OWNER_ADMIN)
		drain_state->owner = OWNER_NONE;
}

bool drain_is_due(const struct drain_state *drain_state, const struct condition *condition)
{
	int64_t lasted = drain_state->lifetime.now - drain_state->failing_since;

	return condition->failing && (!condition->by_health || (lasted > 0 && lasted >= condition->settle));
}

bool drain_is_waiting(const struct drain_state *drain_state, const struct condition *condition)
{
	return condition->by_health && drain_state->lifetime.now < drain_state->wait_until;
}

bool drain_must_ask(const struct drain_state *drain_state, const struct condition *condition)
{
	if (condition->observe)
		return false;
	if (condition->failing)
		return drain_state->owner != OWNER_NONE ||
		       (drain_is_due(drain_state, condition) && !drain_is_waiting(drain_state, condition));
	return condition->by_health && (drain_state->owner == OWNER_US || drain_state->owner == OWNER_UNKNOWN);
}

bool drain_looks_around_first(const struct drain_state *drain_state, const struct condition *condition)
{
	return condition->by_health && condition->failing && !condition->endangers_fabric &&
	       drain_state->owner == OWNER_NONE &&
	       (drain_state->withheld == WITHHELD_FIRST_FAILURE || drain_state->withheld == WITHHELD_OUTAGE);
}

/* A drain that waits for an admin keeps its reason, so that a later fault cannot hide why. */
static bool is_outdated(const struct reason *reason, const struct condition *condition)
{
	return reason->resume == RESUME_WHEN_CLEAN &&
	       (reason->code != (int)condition->code || reason->endangers_fabric > condition->endangers_fabric ||
		condition->has_errors);
}

static enum drain_step decide_for_ours(const struct drain_state *drain_state, const struct condition *condition,
				       const struct node_state *node_state)
{
	if (node_state->busy)
		return STEP_NONE;
	if (condition->by_health && condition->clean && node_state->reason.resume == RESUME_WHEN_CLEAN &&
	    drain_state->lifetime.now - drain_state->clean_since >= condition->resume_after)
		return STEP_UNDRAIN;

	/* 22.05 replaces a reason that already has the words which it would append, so they must not stay. */
	if (node_state->reason.appended || (condition->failing && is_outdated(&node_state->reason, condition)))
		return STEP_RESTATE;
	return condition->by_health && condition->failing && !condition->endangers_fabric ? STEP_RECOUNT
											  : STEP_NONE;
}

enum drain_step drain_decide(struct drain_state *drain_state, const struct condition *condition,
			     const struct node_state *node_state)
{
	bool was_ours = drain_is_ours(drain_state);

	if (node_state->drained_by == BY_NOBODY) {
		if (was_ours)
			drain_state->wait_until = 0;
		drain_state->owner = OWNER_NONE;
		if (was_ours && !drain_state->was_clean && condition->failing)
			return STEP_FORGIVE;
		return drain_is_due(drain_state, condition) && !node_state->busy ? STEP_DRAIN : STEP_NONE;
	}
	if (condition->failing)
		drain_state->was_clean = false;
	if (node_state->drained_by == BY_ADMIN) {
		drain_state->owner = was_ours && !condition->clean ? OWNER_ADMIN : OWNER_NONE;
		return STEP_NONE;
	}
	drain_state->owner = OWNER_US;
	return decide_for_ours(drain_state, condition, node_state);
}

bool drain_needs_count(enum drain_step step, const struct condition *condition, const struct node_state *node_state)
{
	return step == STEP_RECOUNT ||
	       (step == STEP_DRAIN && !condition->endangers_fabric && !node_state->maintenance);
}

bool drain_is_for_a_loss(const struct node_state *node_state)
{
	const struct reason *reason = &node_state->reason;

	return node_state->drained_by == BY_US && !node_state->busy &&
	       (reason->code == CODE_FLAP || fabric_event_is_down(reason->code)) &&
	       (reason->resume == RESUME_WHEN_CLEAN || reason->resume == RESUME_BY_HAND_REPEATED);
}

enum resume drain_resume(const struct drain_state *drain_state, const struct condition *condition,
			 const struct node_state *node_state)
{
	if (node_state->drained_by == BY_US && node_state->reason.resume != RESUME_WHEN_CLEAN)
		return node_state->reason.resume;
	if (condition->has_errors)
		return RESUME_BY_HAND_ERRORS;
	return node_state->drained_by != BY_US && drain_state->drains[DRAINS_A_DAY - 2] ? RESUME_BY_HAND_REPEATED
											: RESUME_WHEN_CLEAN;
}

void drain_note_made(struct drain_state *drain_state, uint32_t loss_serial)
{
	for (int i = DRAINS_A_DAY - 1; i > 0; i--) {
		drain_state->drains[i] = drain_state->drains[i - 1];
		drain_state->loss_serials[i] = drain_state->loss_serials[i - 1];
	}
	drain_state->loss_serials[0] = loss_serial;
	drain_state->withheld = WITHHELD_NOT;
	drain_state->wait_until = 0;
	drain_state->drains[0] = drain_state->lifetime.now;
	drain_state->owner = OWNER_US;
	drain_state->was_clean = false;
}

void drain_take_back(struct drain_state *drain_state, int index)
{
	for (int i = index; i < DRAINS_A_DAY; i++) {
		drain_state->drains[i] = i + 1 < DRAINS_A_DAY ? drain_state->drains[i + 1] : 0;
		drain_state->loss_serials[i] = i + 1 < DRAINS_A_DAY ? drain_state->loss_serials[i + 1] : 0;
	}
}
