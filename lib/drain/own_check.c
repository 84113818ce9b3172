/* The stages of the drain rule that keep a node's memory of its own checks and drains. */
#include "drain/drain.h"

#include "rules/rules.h"

static bool is_ours(const struct drain_memory *memory)
{
	return memory->owner == OWNER_US || memory->owner == OWNER_ADMIN;
}

/* A node that warns is sound only if a port works, because a dead link merely warns once the history is lost. */
static bool is_clean(const struct own_check *own)
{
	return own->verdict->severity == SEVERITY_INFO ||
	       (own->verdict->severity == SEVERITY_WARN && verdict_has_working_port(own->verdict, own->snapshot));
}

/* A flap makes no drain wait while the node puts off comparing its losses, as they may be its switch's. */
static bool makes_drain_wait(const struct drain *drain, const struct finding *finding)
{
	return finding->severity == SEVERITY_FAIL && drain->config->verify[finding->code] &&
	       !(finding->code == CODE_FLAP && drain->own.is_cut_off && drain->config->max_drained.is_default);
}

/*
 * A drain is for a fault that makes it wait for an admin, above all `errors`. Otherwise it is for a link at 1X SDR,
 * a lost fabric, or the worst fault. The reason always tells of a lost fabric, as other nodes count drains by it.
 */
static void choose_finding(struct drain *drain)
{
	struct own_check *own = &drain->own;
	const struct finding *lost = rules_lost_fabric(own->snapshot, own->history, drain->config, own->verdict);
	const struct finding *chosen = own->verdict->severity == SEVERITY_FAIL ? own->verdict->findings : NULL;
	bool endangers_fabric = chosen && reason_finding_of(chosen).endangers_fabric;

	own->is_cut_off = lost;
	if (lost && !endangers_fabric)
		chosen = lost;
	for_each_finding(finding, own->verdict)
		if (chosen && makes_drain_wait(drain, finding) &&
		    (!makes_drain_wait(drain, chosen) || finding->code == CODE_ERRORS))
			chosen = finding;
	drain->finding = chosen ? reason_finding_of(chosen) : (struct node_finding){ .severity = SEVERITY_INFO };
	drain->finding.endangers_fabric = endangers_fabric;
	drain->finding.has_lost_fabric = lost;
}

static void remember_verdict(struct drain *drain)
{
	const struct own_check *own = &drain->own;
	struct drain_memory *memory = own->memory;

	choose_finding(drain);
	if (!drain_node_fails(drain))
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
	memory->is_unconfirmed &= memory->must_recount;

	/* A node stops waiting for its turn once it needs no table. A new failure inherits no wait. */
	if (drain_node_fails(drain) ? !memory->why_in_service && memory->owner == OWNER_NONE
				    : !verdict_has(drain->own.verdict, CODE_FLAP, SEVERITY_WARN))
		memory->wait_until = 0;
	if (drain->config->observe || (cap->share == memory->cap_share && cap->least == memory->cap_least))
		return;

	/* Drains are given back if an admin lowers the cap, but not if it shrinks with the cluster. */
	memory->must_recount |=
		memory->owner == OWNER_US && (cap->share < memory->cap_share || cap->least < memory->cap_least);
	memory->cap_share = cap->share;
	memory->cap_least = cap->least;
	memory->wait_until = 0;
}

bool own_check_is_due(const struct drain *drain)
{
	const struct own_check *own = &drain->own;

	if (!drain_node_fails(drain) || drain->caller == CALLER_STEP || own->is_unsettled ||
	    (drain->caller == CALLER_PROLOG && shared_losses_are_too_new(drain)))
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

/* After a shared loss the node checks that its note is still there, as the other hosts compare theirs with it. */
static bool has_shared_lately(const struct drain *drain)
{
	for_each_logged(logged, &drain->own.history->log)
		if (logged->event.cause == CAUSE_FABRIC && own_check_now(drain) - logged->found < HOUR)
			return true;
	return false;
}

/* A failed test drains the node from another host, some time later. So the node looks out for that drain. */
static bool was_tested_lately(const struct drain *drain)
{
	for_each_in(episode, drain->own.memory->episodes.items, drain->own.memory->episodes.count)
		if (episode->kind == EPISODE_TEST_FAILED &&
		    drain->own.stamp.checked - episode->until < HOUR / SECOND)
			return true;
	return false;
}

bool own_check_must_ask(const struct drain *drain)
{
	if (has_unreviewed_loss(drain) || publish_is_due(drain))
		return true;
	if (drain->caller == CALLER_HEALTH)
		return drain->own.verdict->severity > SEVERITY_INFO || drain->own.memory->owner != OWNER_NONE ||
		       has_shared_lately(drain) || was_tested_lately(drain);
	return drain->caller == CALLER_PROLOG && drain_node_fails(drain) && !drain->config->observe;
}

static uint32_t hash_of(const char *reason)
{
	return text_hash(HASH_START, reason, strlen(reason)) | 1;
}

bool own_check_reason_is_edited(const struct drain *drain)
{
	return drain->own.memory->reason && hash_of(drain->self->ours.text) != drain->own.memory->reason;
}

/* Records who has drained the node. A resume by an admin or by `verify` clears its past losses and drains. */
static void follow_owner(struct drain *drain)
{
	struct own_check *own = &drain->own;
	struct drain_memory *memory = own->memory;
	enum drained_by by = drain->self->drained_by;
	struct node_finding annotated;

	if (by == BY_NOBODY && is_ours(memory)) {
		/* The admin has accepted the fault, unless the node was sound in between and this is a new one. */
		drain->was_resumed = !memory->was_clean && drain_node_fails(drain);
		if (drain->was_resumed)
			history_forgive(own->history);
		event_log_forgive(&own->history->log, NULL, 0);
		memory->drains[0] = memory->drains[1] = memory->failing_since = memory->wait_until = 0;
		own_check_judge_again(drain);
	}
	if (by == BY_US && (memory->owner != OWNER_US || !memory->reason))
		memory->reason = hash_of(drain->self->ours.text);
	if (by != BY_NOBODY && drain_node_fails(drain))
		memory->was_clean = false;
	if (by == BY_ADMIN && reason_find_finding(drain->self->reason, &annotated))
		memory->owner = OWNER_ADMIN;
	else if (by == BY_ADMIN)
		memory->owner = is_ours(memory) && !is_clean(own) ? OWNER_ADMIN : OWNER_NONE;
	else
		memory->owner = by == BY_US ? OWNER_US : OWNER_NONE;
	memory->must_recount &= by == BY_US;
	memory->reason = by == BY_US ? memory->reason : 0;
}

static void discount_planned_losses(struct drain *drain)
{
	bool has_any = false;

	for_each_logged(logged, &drain->own.history->log) {
		if (logged->is_unreviewed && drain->self->maintenance) {
			logged->discounted = logged->event.count;
			logged->event.cause = CAUSE_MAINTENANCE;
			has_any = true;
		}
		logged->is_unreviewed = false;
	}
	if (has_any)
		own_check_judge_again(drain);
}

void own_check_review(struct drain *drain)
{
	follow_owner(drain);
	shared_losses_wait_for_others(drain);
	discount_planned_losses(drain);
}

bool own_check_counts_towards_third(int code)
{
	return code != CODE_DOWN && code != CODE_INIT;
}

bool own_check_is_third_drain(const struct drain *drain)
{
	int64_t second_last = drain->own.memory->drains[1];

	return own_check_counts_towards_third(drain->finding.code) && second_last &&
	       own_check_now(drain) - second_last <= DAY;
}

void own_check_settle(struct drain *drain)
{
	struct drain_memory *memory = drain->own.memory;

	if (drain->outcome == OUTCOME_DRAINED) {
		if (own_check_counts_towards_third(drain->finding.code)) {
			memory->drains[1] = memory->drains[0];
			memory->drains[0] = own_check_now(drain);
		}
		memory->was_clean = memory->must_recount = false;
	}
	if (drain->outcome == OUTCOME_DRAINED || drain->outcome == OUTCOME_NEW_REASON) {
		memory->owner = OWNER_US;
		memory->reason = hash_of(drain->reason);
	} else if (drain->self &&
		   (drain->outcome == OUTCOME_RETURNED || drain->outcome == OUTCOME_LEFT_IN_SERVICE)) {
		memory->owner = OWNER_NONE;
	}
	if (drain->table && drain->self && drain->outcome != OUTCOME_DRAINED)
		outage_after_look(drain);

	/* A check that made no decision keeps the last known cause of the node being in service. */
	if (drain_node_fails(drain) && memory->why_in_service &&
	    (drain->outcome == OUTCOME_NONE || drain->why_in_service == IN_SERVICE_FIRST_FAILURE))
		drain->why_in_service = memory->why_in_service;
	drain->is_changed = drain->why_in_service != memory->why_in_service;
	memory->why_in_service = drain->why_in_service;
}

bool link_wait_is_booting(int64_t uptime)
{
	return uptime < 5 * MINUTE;
}

int64_t link_wait_for(const struct verdict *verdict, const struct config *config, int64_t uptime)
{
	if (verdict->severity != SEVERITY_WARN && verdict->severity != SEVERITY_FAIL)
		return 0;

	/* A driver that is being loaded brings first the adapter, then its verbs device, then its link. */
	switch (verdict->findings[0].code) {
	case CODE_DOWN:
	case CODE_INIT:
	case CODE_ABSENT:
		return link_wait_is_booting(uptime) ? MAX(config->boot_wait, LINK_WAIT) : LINK_WAIT;
	case CODE_VERBS:
		return verdict->severity == SEVERITY_FAIL ? LINK_WAIT : 0;
	default:
		return 0;
	}
}
