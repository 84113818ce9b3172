#include "policy/drain.h"

#include <string.h>

bool drain_is_held(const struct ledger *ledger)
{
	return ledger->hold == HOLD_OURS || ledger->hold == HOLD_TAKEN;
}

bool drain_concerns(const struct ledger *ledger, const struct condition *condition)
{
	return condition->failing || ledger->failing_since || drain_is_held(ledger) ||
	       (condition->by_health && (ledger->hold == HOLD_UNKNOWN || ledger->drains[0]));
}

void drain_note_check(struct ledger *ledger, const struct condition *condition, const struct moment *moment)
{
	if (lifetime_advance(&ledger->lifetime, moment))
		ledger->failing_since = ledger->clean_since = 0;
	int64_t now = ledger->lifetime.now;

	for (int i = 0; i < DRAINS_A_DAY; i++)
		if (now - ledger->drains[i] > DAY)
			ledger->drains[i] = 0;
	if (!condition->failing)
		ledger->failing_since = 0;
	else if (condition->by_health && !ledger->failing_since)
		ledger->failing_since = now;
	if (!condition->clean)
		ledger->clean_since = 0;
	else if (!ledger->clean_since)
		ledger->clean_since = now;
	ledger->mended |= condition->clean;
	if (condition->clean && ledger->hold == HOLD_TAKEN)
		ledger->hold = HOLD_NONE;
}

bool drain_is_due(const struct ledger *ledger, const struct condition *condition)
{
	int64_t lasted = ledger->lifetime.now - ledger->failing_since;

	return condition->failing && (!condition->by_health || (lasted > 0 && lasted >= condition->settle));
}

bool drain_must_ask(const struct ledger *ledger, const struct condition *condition)
{
	if (condition->observe)
		return false;
	if (condition->failing)
		return drain_is_due(ledger, condition) || ledger->hold != HOLD_NONE;
	return condition->by_health && (ledger->hold == HOLD_OURS || ledger->hold == HOLD_UNKNOWN);
}

/* A drain that waits for an admin keeps its reason, so that a later fault cannot hide why. */
static bool is_outdated(const struct reason *reason, const struct condition *condition)
{
	return reason->lift == LIFT_WHEN_MENDED &&
	       (reason->code != (int)condition->code || reason->endangers_fabric > condition->endangers_fabric ||
		condition->has_errors);
}

static enum drain_step decide_for_ours(const struct ledger *ledger, const struct condition *condition,
				       const struct claim *claim)
{
	if (claim->busy)
		return STEP_NONE;
	if (condition->by_health && condition->clean && claim->reason.lift == LIFT_WHEN_MENDED &&
	    ledger->lifetime.now - ledger->clean_since >= condition->resume_after)
		return STEP_UNDRAIN;

	/* 22.05 replaces a reason that already has the words which it would append, so they must not stay. */
	if (claim->reason.appended || (condition->failing && is_outdated(&claim->reason, condition)))
		return STEP_RESTATE;
	return condition->by_health && condition->failing && !condition->endangers_fabric ? STEP_RECOUNT
											  : STEP_NONE;
}

enum drain_step drain_decide(struct ledger *ledger, const struct condition *condition, const struct claim *claim)
{
	bool was_held = drain_is_held(ledger);

	if (claim->holder == HOLDER_NOBODY) {
		ledger->hold = HOLD_NONE;
		if (was_held && !ledger->mended && condition->failing)
			return STEP_FORGIVE;
		return drain_is_due(ledger, condition) && !claim->busy ? STEP_DRAIN : STEP_NONE;
	}
	if (condition->failing)
		ledger->mended = false;
	if (claim->holder == HOLDER_OTHERS) {
		ledger->hold = was_held && !condition->clean ? HOLD_TAKEN : HOLD_NONE;
		return STEP_NONE;
	}
	ledger->hold = HOLD_OURS;
	return decide_for_ours(ledger, condition, claim);
}

enum lift drain_lift(const struct ledger *ledger, const struct condition *condition, const struct claim *claim)
{
	if (claim->holder == HOLDER_US && claim->reason.lift != LIFT_WHEN_MENDED)
		return claim->reason.lift;
	if (condition->has_errors)
		return LIFT_BY_HAND_ERRORS;
	return claim->holder != HOLDER_US && ledger->drains[DRAINS_A_DAY - 2] ? LIFT_BY_HAND_REPEATED
									      : LIFT_WHEN_MENDED;
}

void drain_note_made(struct ledger *ledger)
{
	memmove(ledger->drains + 1, ledger->drains, sizeof(ledger->drains) - sizeof(ledger->drains[0]));
	ledger->drains[0] = ledger->lifetime.now;
	ledger->hold = HOLD_OURS;
	ledger->mended = false;
}
