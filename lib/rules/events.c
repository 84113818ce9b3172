#include "rules/events.h"

#include <string.h>

#include "rules/thresholds.h"
#include "util/macros.h"

/* One port, or one adapter, in the two histories. */
struct comparison {
	struct found_events *found;
	int64_t last_check;
	char name[NAME_SIZE];
	struct remote_port remote;
};

static void add(const struct comparison *of, enum event_kind kind, int64_t count, int64_t after, const char *detail)
{
	if (count <= 0 || of->found->count == MOST_FOUND_EVENTS)
		return;
	struct link_event *event = &of->found->events[of->found->count++];

	*event = (struct link_event){
		.kind = kind,
		.count = MIN(count, UINT32_MAX),
		.after = after ? after : of->last_check,
		.remote = of->remote,
	};
	text_copy(event->port, sizeof(event->port), of->name);
	text_copy(event->detail, sizeof(event->detail), detail);
}

/* A port with counters has samples of them for as long as it stays ACTIVE. */
static bool is_up(const struct port_memory *port)
{
	return port->was_active && !port->is_down && (port->sample_count > 0 || !port->last.at);
}

/* A link that is seen to be down is one loss at once. When it is back, its counter has that loss too. */
static void find_losses(const struct comparison *of, const struct port_memory *before,
			const struct port_memory *after)
{
	bool is_same_counter = before->last.at && strcmp(before->netdev, after->netdev) == 0;
	int64_t counted = is_same_counter ? link_rise(before->last.counters[COUNTER_LINK_DOWNED],
						      after->last.counters[COUNTER_LINK_DOWNED])
					  : 0;

	add(of, EVENT_LOSS, is_up(before) ? MAX(counted, !is_up(after)) : counted - 1, before->last.at, "");
}

/* A burst is as many errors between two checks as a whole hour allows. */
static void find_burst(const struct comparison *of, struct rise rise, const struct sample *before,
		       const struct sample *after)
{
	char message[MESSAGE_SIZE], noun[LABEL_SIZE];

	if (!before->at || !after->at || !thresholds_is_unbroken(before->counters, after->counters))
		return;
	rise.span = MAX(after->at - before->at, HOUR);
	for (rise.counter = 0; rise.counter < COUNTER_COUNT; rise.counter++) {
		rise.count = link_rise(before->counters[rise.counter], after->counters[rise.counter]);
		if (rise.count == 0 || thresholds_judge(&rise, message) <= SEVERITY_NOTE)
			continue;
		text_format(noun, sizeof(noun), "%s%s", link_counters[rise.counter].noun,
			    rise.at_switch ? " at the switch" : "");
		add(of, EVENT_ERRORS, rise.count, before->at, noun);
		return;
	}
}

static void find_move(const struct comparison *of, const struct remote_port *before,
		      const struct remote_port *after)
{
	char place[LABEL_SIZE];

	if (!before->port || !after->port ||
	    (before->port == after->port && strcmp(before->name, after->name) == 0))
		return;
	text_format(place, sizeof(place), "%.60s port %u", before->name, before->port);
	add(of, EVENT_SWITCH_PORT, 1, 0, place);
}

static void compare_ports(struct comparison *of, const struct port_memory *before, const struct port_memory *after,
			  enum family family)
{
	struct rise rise = { .mbps = after->best_mbps, .family = family };

	find_losses(of, before, after);
	if (is_up(before) && is_up(after)) {
		find_burst(of, rise, &before->last, &after->last);
		rise.at_switch = true;
		find_burst(of, rise, &before->link.last, &after->link.last);
	}
	if (before->retries)
		add(of, EVENT_RETRIES, after->retries - before->retries, before->retries_at, "");
}

/* The same card, in its slot or in another. */
static const struct adapter_memory *find_card(const struct history *history, const struct adapter_memory *card)
{
	const struct adapter_memory *moved = NULL;

	for (const struct adapter_memory *each = history->adapters;
	     each < history->adapters + history->adapter_count; each++) {
		if (strcmp(each->guid, card->guid) != 0 || each->model != card->model)
			continue;
		if (strcmp(each->key, card->key) == 0)
			return each;
		if (card->guid[strspn(card->guid, "0:")])
			moved = each;
	}
	return moved;
}

/* Software devices, whose key is their name, come and go at will. */
static bool replaces_a_card(const struct history *before, const struct history *after,
			    const struct adapter_memory *card)
{
	for (const struct adapter_memory *old = before->adapters; old < before->adapters + before->adapter_count;
	     old++)
		if (strcmp(old->key, old->name) != 0 && old->guid[0] && card->guid[0] && !find_card(after, old) &&
		    (strcmp(old->key, card->key) == 0 || old->model == card->model))
			return true;
	return false;
}

static void compare_adapters(struct comparison *of, const struct adapter_memory *before,
			     const struct adapter_memory *after, bool same_boot)
{
	if (before->firmware[0] && after->firmware[0] && strcmp(before->firmware, after->firmware) != 0)
		add(of, EVENT_FIRMWARE, 1, 0, after->firmware);
	for (unsigned i = 0; i < MIN(before->port_count, after->port_count); i++) {
		const struct port_memory *old = &before->ports[i], *port = &after->ports[i];

		if (old->layer != port->layer || before->gone)
			continue;
		text_format(of->name, sizeof(of->name), "%s:%u", after->name, i + 1);
		of->remote = port->remote;
		if (same_boot && after->gone)
			add(of, EVENT_LOSS, is_up(old), old->last.at, "");
		else if (same_boot)
			compare_ports(of, old, port, hardware_family(after->model, ""));
		find_move(of, &old->remote, &port->remote);
	}
}

void events_remember(struct history *before, const struct history *history)
{
	history_clear(before);
	before->lifetime = history->lifetime;
	for (const struct adapter_memory *card = history->adapters;
	     card < history->adapters + history->adapter_count; card++) {
		struct adapter_memory *copy = history_add(before);

		if (!copy)
			return;
		*copy = *card;
		copy->ports = NULL;
		copy->port_count = 0;
		if (history_reach_port(copy, card->port_count))
			memcpy(copy->ports, card->ports, card->port_count * sizeof(*card->ports));
	}
}

void events_find(const struct history *before, const struct history *after, struct found_events *found)
{
	bool same_boot = clock_between(&before->lifetime.read_at, &after->lifetime.read_at) >= 0;

	found->count = 0;
	for (const struct adapter_memory *card = after->adapters; card < after->adapters + after->adapter_count;
	     card++) {
		struct comparison of = { .found = found, .last_check = before->lifetime.now };
		const struct adapter_memory *old = find_card(before, card);

		text_copy(of.name, sizeof(of.name), card->name);
		if (old)
			compare_adapters(&of, old, card, same_boot);
		else if (replaces_a_card(before, after, card))
			add(&of, EVENT_CARD, 1, 0, card->guid);
	}
}
