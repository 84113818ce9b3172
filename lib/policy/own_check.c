#include "policy/own_check.h"

#include "policy/link_wait.h"
#include "policy/outage.h"
#include "policy/publish.h"
#include "policy/shared_losses.h"
#include "rules/rules.h"

/* In this time each node has had a health check, at the recommended interval. */
#define TIME_TO_TELL (5 * MINUTE)

static bool fails(const struct drain *drain)
{
	return drain->finding.severity == SEVERITY_FAIL;
}

int64_t own_check_now(const struct drain *drain)
{
	return history_now(drain->own.history, &drain->own.snapshot->taken);
}

static bool is_ours(const struct drain_memory *memory)
{
	return memory->owner == OWNER_US || memory->owner == OWNER_ADMIN;
}

/* Known to be sound, which is more than not failing: without a history, a dead link only warns after a reboot. */
static bool is_clean(const struct own_check *own)
{
	return own->verdict->severity == SEVERITY_INFO ||
	       (own->verdict->severity == SEVERITY_WARN && verdict_has_working_port(own->verdict, own->snapshot));
}

static void remember_verdict(struct drain *drain)
{
	const struct own_check *own = &drain->own;
	struct drain_memory *memory = own->memory;

	drain->finding = (struct node_finding){ .severity = SEVERITY_INFO };
	if (own->verdict->severity == SEVERITY_FAIL)
		drain->finding = reason_finding_of(own->verdict->findings);
	if (!fails(drain))
		memory->failing_since = 0;
	else if (drain->caller == CALLER_HEALTH && !memory->failing_since)
		memory->failing_since = own_check_now(drain);
	if (!is_clean(own))
		memory->clean_since = 0;
	else if (!memory->clean_since)
		memory->clean_since = own_check_now(drain);
	memory->was_clean |= is_clean(own);
}

void own_check_judge_again(struct drain *drain)
{
	const struct own_check *own = &drain->own;

	rules_judge(own->snapshot, own->queries, own->history, drain->config, own->verdict);
	drain->was_judged_again = true;
	remember_verdict(drain);
}

void own_check_remember(struct drain *drain)
{
	const struct max_drained *cap = &drain->config->max_drained;
	struct drain_memory *memory = drain->own.memory;

	remember_verdict(drain);
	if (!fails(drain) && !verdict_has(drain->own.verdict, CODE_FLAP, SEVERITY_WARN))
		memory->wait_until = 0;
	if (drain->config->observe || (cap->share == memory->cap_share && cap->least == memory->cap_least))
		return;

	/* Only an admin who lowers the cap brings failing nodes back. One that shrinks with the cluster does not.
	 */
	memory->must_recount |=
		memory->owner == OWNER_US && (cap->share < memory->cap_share || cap->least < memory->cap_least);
	memory->cap_share = cap->share;
	memory->cap_least = cap->least;
	memory->wait_until = 0;
}

bool own_check_is_due(const struct drain *drain)
{
	const struct own_check *own = &drain->own;

	if (!fails(drain) || drain->caller == CALLER_STEP || own->is_unsettled ||
	    (drain->caller == CALLER_PROLOG && shared_losses_are_untold(own, own_check_now(drain) - TIME_TO_TELL)))
		return false;
	int64_t uptime = own->snapshot->taken.uptime, lasted = own_check_now(drain) - own->memory->failing_since;
	int64_t settle = link_wait_is_booting(uptime) ? link_wait_for(own->verdict, drain->config, uptime) : 0;

	return drain->caller == CALLER_PROLOG || (lasted > 0 && lasted >= settle);
}

static bool has_unreviewed_loss(const struct drain *drain)
{
	for_each_logged(logged, &drain->own.history->log)
		if (logged->is_unreviewed)
			return true;
	return false;
}

/* Other hosts that share its losses may still need its note as their witness. */
static bool has_shared_lately(const struct drain *drain)
{
	for_each_logged(logged, &drain->own.history->log)
		if (logged->event.cause == CAUSE_FABRIC && own_check_now(drain) - logged->found < HOUR)
			return true;
	return false;
}

bool own_check_must_ask(const struct drain *drain)
{
	if (has_unreviewed_loss(drain) || publish_is_due(drain))
		return true;
	if (drain->caller == CALLER_HEALTH)
		return drain->own.verdict->severity > SEVERITY_INFO || drain->own.memory->owner != OWNER_NONE ||
		       has_shared_lately(drain);
	return drain->caller == CALLER_PROLOG && fails(drain) && !drain->config->observe;
}

static uint32_t hash_of(const char *reason)
{
	return text_hash(HASH_START, reason, strlen(reason)) | 1;
}

bool own_check_reason_is_edited(const struct drain *drain)
{
	return drain->own.memory->reason && hash_of(drain->self->ours.text) != drain->own.memory->reason;
}

/* A resume by an admin or by `verify` is word that the past no longer counts. */
static void follow_owner(struct drain *drain)
{
	struct own_check *own = &drain->own;
	struct drain_memory *memory = own->memory;
	enum drained_by by = drain->self->drained_by;

	if (by == BY_NOBODY && is_ours(memory)) {
		/* A port that has gone down since the node was last clean is a new fault, which the admin has not
		 * seen. */
		drain->was_resumed = !memory->was_clean && fails(drain);
		if (drain->was_resumed)
			history_forgive(own->history);
		event_log_forgive(&own->history->log, NULL, 0);
		memory->drains[0] = memory->drains[1] = memory->failing_since = memory->wait_until = 0;
		own_check_judge_again(drain);
	}
	if (by == BY_US && (memory->owner != OWNER_US || !memory->reason))
		memory->reason = hash_of(drain->self->ours.text);
	if (by != BY_NOBODY && fails(drain))
		memory->was_clean = false;
	if (by == BY_ADMIN)
		memory->owner = is_ours(memory) && !is_clean(own) ? OWNER_ADMIN : OWNER_NONE;
	else
		memory->owner = by == BY_US ? OWNER_US : OWNER_NONE;
	memory->must_recount &= by == BY_US;
	memory->reason = by == BY_US ? memory->reason : 0;
}

static void excuse_maintenance(struct drain *drain)
{
	bool excused = false;

	for_each_logged(logged, &drain->own.history->log) {
		if (logged->is_unreviewed && drain->self->maintenance) {
			logged->excused = logged->event.count;
			logged->event.cause = CAUSE_MAINTENANCE;
			excused = true;
		}
		logged->is_unreviewed = false;
	}
	if (excused)
		own_check_judge_again(drain);
}

/*
 * While the controller was away, or the Comments were overwritten, the other hosts could no more tell of their
 * losses than this one. So those count as found now, and a flap that rests on them starts its two failures afresh.
 */
static void wait_for_the_others(struct drain *drain)
{
	bool note_is_lost = drain->config->publish && drain->self->note_status == NOTE_ABSENT;

	for_each_logged(logged, &drain->own.history->log)
		if (logged->event.kind == EVENT_LOSS && (logged->is_unreviewed || note_is_lost))
			logged->found = own_check_now(drain);
	if (fails(drain) && shared_losses_are_untold(&drain->own, own_check_now(drain)))
		drain->own.memory->failing_since = drain->caller == CALLER_HEALTH ? own_check_now(drain) : 0;
}

void own_check_review(struct drain *drain)
{
	follow_owner(drain);
	wait_for_the_others(drain);
	excuse_maintenance(drain);
}

static bool counts_towards_third(int code)
{
	return code != CODE_DOWN && code != CODE_INIT;
}

bool own_check_is_third_drain(const struct drain *drain)
{
	int64_t second_last = drain->own.memory->drains[1];

	return counts_towards_third(drain->finding.code) && second_last &&
	       own_check_now(drain) - second_last <= DAY;
}

void own_check_settle(struct drain *drain)
{
	struct drain_memory *memory = drain->own.memory;

	if (drain->outcome == OUTCOME_DRAINED) {
		if (counts_towards_third(drain->finding.code)) {
			memory->drains[1] = memory->drains[0];
			memory->drains[0] = own_check_now(drain);
		}
		memory->was_clean = memory->must_recount = false;
	}
	if (drain->outcome == OUTCOME_DRAINED || drain->outcome == OUTCOME_NEW_REASON) {
		memory->owner = OWNER_US;
		memory->reason = hash_of(drain->reason);
	} else if (drain->self && (drain->outcome == OUTCOME_RETURNED || drain->outcome == OUTCOME_WITHHELD)) {
		memory->owner = OWNER_NONE;
	}
	if (drain->table && drain->outcome != OUTCOME_DRAINED)
		outage_after_look(drain);

	/* A check that could not act knows no better than the last that could. */
	if (fails(drain) && memory->withheld &&
	    (drain->outcome == OUTCOME_NONE || drain->withheld == IN_SERVICE_FIRST_FAILURE))
		drain->withheld = memory->withheld;
	drain->is_changed = drain->withheld != memory->withheld;
	memory->withheld = drain->withheld;
}
