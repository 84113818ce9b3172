/*
 * Keeps a switch's reboots from draining its nodes for `flap`. A node compares its link losses with those in the
 * other nodes' notes, by the rule in model/shared_loss.h, and discounts the ones that were shared.
 */
#include "drain/drain.h"

#include "model/shared_loss.h"

/* In this time each node has had a health check, at the recommended interval. */
#define TIME_TO_PUBLISH (5 * MINUTE)

/* Whether other hosts may have published a loss of theirs since the node last compared one of its own. */
static bool has_uncompared_loss(const struct drain *drain)
{
	for_each_logged(logged, &drain->own.history->log)
		if (event_log_counted(logged) && drain->own.memory->compared_at < logged->found + TIME_TO_PUBLISH)
			return true;
	return false;
}

bool shared_losses_must_compare(const struct drain *drain)
{
	const struct verdict *verdict = drain->own.verdict;

	if ((drain->caller != CALLER_PROLOG && drain->caller != CALLER_HEALTH) ||
	    !verdict_has(verdict, CODE_FLAP, SEVERITY_WARN))
		return false;

	/* A warning can last for a week, as can an admin's drain, so such a node compares just after each loss. */
	if ((!verdict_has(verdict, CODE_FLAP, SEVERITY_FAIL) || drain->self->drained_by == BY_ADMIN) &&
	    !has_uncompared_loss(drain))
		return false;

	/* One that has lost its fabric compares once its link is back, so that an outage loads no table. */
	if (drain->finding.has_lost_fabric && drain->config->max_drained.is_default)
		return false;

	/* A drain for `flap` stands, even if other hosts turn out to share its losses. */
	return drain->self->drained_by != BY_US || drain->self->ours.code != CODE_FLAP;
}

static void compare_with_note(struct link_losses *link, const struct slurm_node *node)
{
	const struct node_note *note = &node->note;

	for_each_in(event, note->events, note->event_count)
		if (shared_loss_is_unplanned(event))
			shared_loss_compare(link, node->host, event->port, note->events, note->event_count);
}

static bool counts_towards_flap(const struct logged_event *logged)
{
	return logged->flaps > 0 && logged->event.cause != CAUSE_MAINTENANCE;
}

/* The past day's losses are compared apart from older ones, so that they get the pair of hosts that fits them. */
static bool is_of_same_period(const struct logged_event *one, const struct logged_event *other, int64_t lifetime)
{
	return (lifetime - one->since <= DAY) == (lifetime - other->since <= DAY);
}

/* One link's losses of a period, and the entry of the event log that each came from. */
struct logged_losses {
	struct link_losses link;
	struct logged_event *entries[MOST_SHARED_LOSSES];
};

/* Lists the losses of an event's link and period. Fails if it is not the latest, so each list is made once. */
static bool list_losses(struct event_log *log, const struct logged_event *latest, int64_t lifetime,
			struct logged_losses *losses)
{
	struct link_losses *link = &losses->link;

	for (struct logged_event *logged = log->events + log->count; logged-- > log->events;) {
		unsigned first = link->count;

		if (!counts_towards_flap(logged) || !is_of_same_period(logged, latest, lifetime) ||
		    !event_log_is_on(logged, latest->adapter, latest->port))
			continue;
		if (logged > latest)
			return false;
		shared_loss_add(link, &logged->event, logged->flaps);

		/* What an earlier check discounted stays so, even if the notes that shared it are gone now. */
		for (unsigned i = first; i < link->count; i++) {
			losses->entries[i] = logged;
			link->shared |= (uint64_t)(i - first < logged->discounted) << i;
		}
	}
	return true;
}

static void discount_shared(const struct logged_losses *losses)
{
	for (unsigned i = 0; i < losses->link.count; i++)
		losses->entries[i]->discounted = 0;
	for (unsigned i = 0; i < losses->link.count; i++) {
		struct logged_event *logged = losses->entries[i];

		logged->discounted += losses->link.shared >> i & 1;
		logged->event.cause = event_log_counted(logged) ? CAUSE_OWN : CAUSE_FABRIC;
	}
}

void shared_losses_discount(struct drain *drain)
{
	struct event_log *log = &drain->own.history->log;
	int64_t now = drain->own.memory->compared_at = own_check_now(drain);
	bool is_new = false;

	for_each_logged(latest, log) {
		struct logged_losses losses = { .link.host = drain->self->host };

		if (!counts_towards_flap(latest) || !list_losses(log, latest, now, &losses))
			continue;
		uint64_t discounted = losses.link.shared;

		for_each_node(node, drain->table)
			compare_with_note(&losses.link, node);
		shared_loss_finish(&losses.link);
		if (losses.link.shared != discounted) {
			discount_shared(&losses);
			is_new = true;
		}
	}
	if (is_new)
		own_check_judge_again(drain);
}

/*
 * Whether a flap rests on losses that were found since then. One new loss is not enough, and nor are any if the
 * link has two older losses of its own: it is then a bad cable, whatever the other hosts publish.
 */
static bool rests_on_new_losses(const struct own_check *own, const struct finding *flap, int64_t since)
{
	int64_t fresh = 0, older = 0;

	for_each_logged(logged, &own->history->log) {
		if (own->history->lifetime.now - logged->since <= DAY &&
		    event_log_is_on(logged, history_key(flap->adapter), flap->port->number))
			*(logged->found >= since ? &fresh : &older) += event_log_counted(logged);
	}
	return fresh > 1 && older < 2;
}

static bool fails_only_for_new_losses(const struct own_check *own, int64_t since)
{
	for_each_finding(finding, own->verdict)
		if (finding->severity == SEVERITY_FAIL &&
		    (finding->code != CODE_FLAP || !rests_on_new_losses(own, finding, since)))
			return false;
	return true;
}

bool shared_losses_are_too_new(const struct drain *drain)
{
	return fails_only_for_new_losses(&drain->own, own_check_now(drain) - TIME_TO_PUBLISH);
}

/*
 * While the controller was away, or the Comments were overwritten, no host could publish its losses. So this node
 * treats its own as found just now, and a flap that rests on them needs two more failures in a row to drain it.
 */
void shared_losses_wait_for_others(struct drain *drain)
{
	bool note_is_lost = drain->config->publish && drain->self->note_status == NOTE_ABSENT;

	for_each_logged(logged, &drain->own.history->log)
		if (logged->event.kind == EVENT_LOSS && (logged->is_unreviewed || note_is_lost))
			logged->found = own_check_now(drain);
	if (drain_node_fails(drain) && fails_only_for_new_losses(&drain->own, own_check_now(drain)))
		drain->own.memory->failing_since = drain->caller == CALLER_HEALTH ? own_check_now(drain) : 0;
}
