#include "policy/shared_losses.h"

#include "util/macros.h"

/* A loss is dated by the two checks around it, on clocks that may differ by this many seconds. */
#define SLACK 15

/* A link that is lost this often besides is flapping by itself, and so shares any loss by chance. */
#define TOO_MANY_OTHERS 3

#define MOST_LOSSES 64

/* One link's latest losses, one by one. A set of them is a bit for each. */
struct losses {
	unsigned count;
	struct logged_event *items[MOST_LOSSES]; /* the latest first */
	uint64_t excused;
};

struct witness {
	const char *host;
	uint64_t shared;
};

static int size_of(uint64_t set)
{
	return __builtin_popcountll(set);
}

bool shared_losses_is_link_down(const struct slurm_node *node)
{
	return node->drained_by == BY_US && (node->ours.code == CODE_DOWN || node->ours.code == CODE_INIT);
}

/*
 * A node that is off, or that an admin works on, loses its links for other reasons. One that does not respond still
 * counts, as Slurm says that of every node for a moment after it is undrained.
 */
static bool may_witness(const struct slurm_node *node, const struct slurm_node *self)
{
	return (node->drained_by == BY_NOBODY || shared_losses_is_link_down(node)) && !node_table_is_down(node) &&
	       !node->maintenance && strcmp(node->host, self->host) != 0;
}

static bool coincide(const struct link_event *one, const struct link_event *other)
{
	return one->after <= other->before + SLACK && other->after <= one->before + SLACK &&
	       (!one->remote.port || !other->remote.port || strcmp(one->remote.name, other->remote.name) == 0);
}

static bool is_loss_on(const struct link_event *event, const char *port)
{
	return event->kind == EVENT_LOSS && event->cause != CAUSE_MAINTENANCE && strcmp(event->port, port) == 0;
}

/* Each loss of another node's link can stand for one of ours. */
static uint64_t shared_with_link(const struct losses *losses, const struct node_note *note, const char *port)
{
	int64_t first = losses->items[losses->count - 1]->event.after, last = losses->items[0]->event.before,
		others = 0;
	uint64_t shared = 0;

	for_each_in(event, note->events, note->event_count) {
		int64_t left = is_loss_on(event, port) ? event->count : 0;

		for (unsigned i = losses->count; left > 0 && i-- > 0;) {
			if (!(shared >> i & 1) && coincide(event, &losses->items[i]->event)) {
				shared |= UINT64_C(1) << i;
				left--;
			}
		}
		others += event->before > first && event->after < last ? left : 0;
	}
	return others < TOO_MANY_OTHERS ? shared : 0;
}

static uint64_t shared_with_node(const struct losses *losses, const struct node_note *note)
{
	uint64_t most = 0;

	for_each_in(event, note->events, note->event_count) {
		uint64_t shared = event->kind == EVENT_LOSS ? shared_with_link(losses, note, event->port) : 0;

		most = size_of(shared) > size_of(most) ? shared : most;
	}
	return most;
}

static int compare_witnesses(const void *one, const void *other)
{
	return size_of(((const struct witness *)other)->shared) - size_of(((const struct witness *)one)->shared);
}

/* The losses that are excused already give way only to more. */
static uint64_t shared_with_a_pair(const struct losses *losses, const struct slurm_node *self,
				   const struct node_table *table)
{
	struct witness *witnesses = NULL, *added;
	uint64_t most = losses->excused;
	size_t count = 0;

	for_each_node(node, table) {
		uint64_t shared = may_witness(node, self) ? shared_with_node(losses, &node->note) : 0;

		if (shared && (added = ARRAY_ADD(witnesses, count)))
			*added = (struct witness){ node->host, shared };
	}
	if (count > 0)
		qsort(witnesses, count, sizeof(*witnesses), compare_witnesses);
	for (size_t second = 1; second < count && size_of(witnesses[second].shared) > size_of(most); second++) {
		for (size_t first = 0; first < second; first++) {
			uint64_t both = witnesses[first].shared & witnesses[second].shared;

			if (size_of(both) > size_of(most) &&
			    strcmp(witnesses[first].host, witnesses[second].host) != 0)
				most = both;
		}
	}
	free(witnesses);
	return most;
}

static bool is_in_question(const struct logged_event *logged, int64_t lifetime)
{
	return logged->flaps > 0 && logged->event.cause != CAUSE_MAINTENANCE && lifetime - logged->since <= DAY;
}

/* Lists the losses of that event's link. Lists none unless it is the latest, so that each link comes once. */
static void list_losses(struct event_log *log, const struct logged_event *latest, int64_t lifetime,
			struct losses *losses)
{
	*losses = (struct losses){ 0 };
	for (struct logged_event *logged = log->events + log->count; logged-- > log->events;) {
		if (!is_in_question(logged, lifetime) || !event_log_is_on(logged, latest->adapter, latest->port))
			continue;
		if (logged > latest)
			return;
		for (int64_t i = 0; i < logged->flaps && losses->count < MOST_LOSSES; i++) {
			losses->excused |= (uint64_t)(i < logged->excused) << losses->count;
			losses->items[losses->count++] = logged;
		}
	}
}

static void mark(const struct losses *losses, uint64_t shared)
{
	for (unsigned i = 0; i < losses->count; i++)
		losses->items[i]->excused = 0;
	for (unsigned i = 0; i < losses->count; i++) {
		struct logged_event *logged = losses->items[i];

		logged->excused += shared >> i & 1;
		logged->event.cause = event_log_counted(logged) ? CAUSE_OWN : CAUSE_FABRIC;
	}
}

bool shared_losses_excuse(struct event_log *log, int64_t lifetime, const struct slurm_node *self,
			  const struct node_table *table)
{
	bool is_new = false;
	struct losses losses;

	for_each_logged(latest, log) {
		if (!is_in_question(latest, lifetime))
			continue;
		list_losses(log, latest, lifetime, &losses);
		uint64_t shared = losses.count ? shared_with_a_pair(&losses, self, table) : 0;

		if (shared != losses.excused) {
			mark(&losses, shared);
			is_new = true;
		}
	}
	return is_new;
}

/* One fresh loss on top of older ones makes a flap, whoever shares it. So do two older ones with many more. */
static bool is_untold(const struct own_check *own, const struct finding *flap, int64_t since)
{
	int64_t fresh = 0, older = 0;

	for_each_logged(logged, &own->history->log) {
		if (own->history->lifetime.now - logged->since <= DAY &&
		    event_log_is_on(logged, history_key(flap->adapter), flap->port->number))
			*(logged->found >= since ? &fresh : &older) += event_log_counted(logged);
	}
	return fresh > 1 && older < 2;
}

bool shared_losses_are_untold(const struct own_check *own, int64_t since)
{
	for_each_finding(finding, own->verdict)
		if (finding->severity == SEVERITY_FAIL &&
		    (finding->code != CODE_FLAP || !is_untold(own, finding, since)))
			return false;
	return true;
}
