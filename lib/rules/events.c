/* Link events, found by comparing a node's history before and after a check. */
#include <string.h>

#include "rules/judging.h"

/* Lossy RoCE sends some packets twice in any busy minute. */
#define RETRANSMITS_OF_A_BURST 1000

/* One port, or one adapter, in the two histories. */
struct comparison {
	struct history *history; /* the later one */
	const struct link_limits *limits;
	int64_t last_check, log_read_at;
	const char *key;
	unsigned port;
	char name[NAME_SIZE];
	struct remote_port remote;
};

static struct logged_event event_of(const struct comparison *of, enum event_kind kind, int64_t count, int64_t since)
{
	struct logged_event logged = {
		.event = { .kind = kind, .count = MIN(count, UINT32_MAX), .remote = of->remote },
		.port = of->port,
		.since = since ? since : of->last_check,
		.found = of->history->lifetime.now,
		.is_unreviewed = kind == EVENT_LOSS,
		.is_new = true,
	};

	text_copy(logged.adapter, sizeof(logged.adapter), of->key);
	text_copy(logged.event.port, sizeof(logged.event.port), of->name);
	return logged;
}

static void add(const struct comparison *of, enum event_kind kind, int64_t count, int64_t since, const char *detail)
{
	if (count <= 0)
		return;
	struct logged_event logged = event_of(of, kind, count, since);

	text_copy(logged.event.detail, sizeof(logged.event.detail), detail);
	event_log_add(&of->history->log, &logged);
}

/* Whether the port was ACTIVE at that check. Its samples are dropped as soon as it is not, even for INIT. */
static bool is_up(const struct port_memory *port)
{
	return port->was_active && !port->is_down && (port->samples.count > 0 || !port->samples.last.at);
}

/* A link that is found down is logged at once. When it is back, its counter shows that loss, which is skipped. */
static void find_losses(const struct comparison *of, const struct port_memory *before,
			const struct port_memory *after)
{
	bool is_same_counter = before->samples.last.at && strcmp(before->netdev, after->netdev) == 0;
	int64_t counted = is_same_counter ? link_rise(before->samples.last.counters[COUNTER_LINK_DOWNED],
						      after->samples.last.counters[COUNTER_LINK_DOWNED])
					  : 0;

	struct logged_event *seen_down = NULL;

	if (counted == 0) {
		add(of, EVENT_LOSS, is_up(before) && !is_up(after), before->samples.last.at, "");
		return;
	}
	for_each_logged(logged, &of->history->log)
		if (logged->event.kind == EVENT_LOSS && event_log_is_on(logged, of->key, of->port))
			seen_down = !is_up(before) && !logged->flaps ? logged : NULL;
	if (seen_down)
		seen_down->flaps = 1;
	struct logged_event rest = event_of(of, EVENT_LOSS, counted - (seen_down != NULL), before->samples.last.at);

	rest.flaps = rest.event.count;
	if (rest.flaps > 0)
		event_log_add(&of->history->log, &rest);
}

/* Whether the counter rose between two readings by more than an hour allows, or their span if that is longer. */
static bool is_excess(struct rise rise, const struct sample *first, const struct sample *last)
{
	rise.span = MAX(last->at - first->at, HOUR);
	rise.count = link_rise(first->counters[rise.counter], last->counters[rise.counter]);
	rise.ends_at_ceiling =
		!rise.on_ethernet && last->counters[rise.counter] == link_counters[rise.counter].ceiling;
	return rise.count > 0 && thresholds_judge(&rise).severity > SEVERITY_INFO;
}

static bool has_excess(struct rise rise, const struct samples *samples)
{
	for_each_in(sample, samples->items, samples->count)
		if (is_excess(rise, sample, &samples->last))
			return true;
	return false;
}

/* A burst is the errors between two checks that take a link past an hour's limit, or that would do so alone. */
static void find_burst(const struct comparison *of, struct rise rise, const struct samples *earlier,
		       const struct samples *later)
{
	const struct sample *before = &earlier->last, *after = &later->last;

	if (!before->at || !after->at || !thresholds_is_unbroken(before->counters, after->counters))
		return;
	for (rise.counter = 0; rise.counter < COUNTER_COUNT; rise.counter++) {
		int64_t count = link_rise(before->counters[rise.counter], after->counters[rise.counter]);

		if (count == 0 ||
		    !(is_excess(rise, before, after) || (has_excess(rise, later) && !has_excess(rise, earlier))))
			continue;
		add(of, EVENT_ERRORS, count, before->at,
		    text_phrase("%s%s", thresholds_noun(&rise), rise.at_switch ? " at the switch" : "").text);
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

static void find_retries(const struct comparison *of, const struct port_memory *before,
			 const struct port_memory *after)
{
	int64_t rises[RETRY_COUNT];

	for (int counter = 0; counter < RETRY_COUNT; counter++)
		rises[counter] = before->retries[counter] ? after->retries[counter] - before->retries[counter] : 0;

	/* Exhausted retries come with timeouts, and those with retransmits, so only the gravest is logged. */
	if (rises[RETRY_EXHAUSTED] > 0)
		add(of, EVENT_RETRIES, rises[RETRY_EXHAUSTED], before->retries_at, "");
	else if (rises[RETRY_TIMEOUTS] > 0)
		add(of, EVENT_TIMEOUTS, rises[RETRY_TIMEOUTS], before->retries_at, "transport timeouts");
	else if (rises[RETRY_RETRANSMITS] >= RETRANSMITS_OF_A_BURST)
		add(of, EVENT_TIMEOUTS, rises[RETRY_RETRANSMITS], before->retries_at, "retransmits");
}

static void find_fall(const struct comparison *of, const struct port_memory *before,
		      const struct port_memory *after)
{
	if (!after->mbps || after->mbps >= before->mbps || strcmp(before->netdev, after->netdev) != 0)
		return;
	add(of, EVENT_SLOWER, 1, 0,
	    text_phrase("from %s to %s", link_gbps(before->mbps).text, link_gbps(after->mbps).text).text);
}

static void compare_ports(struct comparison *of, const struct port_memory *before, const struct port_memory *after,
			  enum family family)
{
	struct rise rise = { .limits = of->limits,
			     .mbps = after->best_mbps,
			     .family = family,
			     .on_ethernet = after->layer == LAYER_ETHERNET };

	find_losses(of, before, after);
	if (is_up(before) && is_up(after)) {
		find_burst(of, rise, &before->samples, &after->samples);
		rise.at_switch = !rise.on_ethernet;
		find_burst(of, rise, &before->link.samples, &after->link.samples);
	}
	find_retries(of, before, after);
	find_fall(of, before, after);
	add(of, EVENT_ADDRESS, before->was_active && !before->lost_address && after->lost_address, 0,
	    after->layer == LAYER_ETHERNET ? "its IP address" : "an IPoIB interface");
}

/* Logs what the kernel has told of a card that has worked. */
static void find_incidents(const struct comparison *of, const struct adapter_memory *before,
			   const struct adapter_memory *after)
{
	for (enum incident incident = 0; history_was_in_use(after) && incident < FIRST_ROUTINE_INCIDENT;
	     incident++) {
		bool is_counted = incident >= FIRST_AER_INCIDENT;
		int64_t logged_since = of->log_read_at ? of->log_read_at : after->incidents[incident].at;

		add(of, is_counted ? EVENT_PCIE : EVENT_DRIVER,
		    after->incidents[incident].total - before->incidents[incident].total,
		    is_counted ? before->aer_at : logged_since, incident_table[incident].what);
	}
}

static void find_pcie_fall(const struct comparison *of, const struct adapter_memory *before,
			   const struct adapter_memory *after)
{
	struct pcie_link was = before->weak_pcie, is = after->weak_pcie;

	if (!before->pcie_is_known || !history_was_in_use(after) || !is.mts ||
	    (was.mts && (int64_t)is.mts * is.lanes >= (int64_t)was.mts * was.lanes))
		return;
	add(of, EVENT_SLOWER, 1, 0, text_phrase("to %g GT/s x%u on PCIe", is.mts / 1000.0, is.lanes).text);
}

/* The same card, in its slot or in another. */
static const struct adapter_memory *find_card(const struct history *history, const struct adapter_memory *card)
{
	const struct adapter_memory *moved = NULL;

	for_each_in(each, history->adapters, history->adapter_count) {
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
	for_each_in(old, before->adapters, before->adapter_count)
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
	if (same_boot)
		find_pcie_fall(of, before, after);
	for (unsigned i = 0; i < MIN(before->port_count, after->port_count); i++) {
		const struct port_memory *old = &before->ports[i], *port = &after->ports[i];

		if (old->layer != port->layer || before->gone)
			continue;
		text_format(of->name, sizeof(of->name), "%s:%u", after->name, i + 1);
		of->port = i + 1;
		of->remote = port->remote;
		if (same_boot && after->gone)
			add(of, EVENT_LOSS, is_up(old), old->samples.last.at, "");
		else if (same_boot)
			compare_ports(of, old, port, hardware_family(after->model, ""));
		find_move(of, &old->remote, &port->remote);
	}
}

struct history events_copy(const struct history *history)
{
	struct history before = { .lifetime = history->lifetime, .kernel_log = history->kernel_log };

	for_each_in(card, history->adapters, history->adapter_count) {
		struct adapter_memory *copy = history_add(&before);

		if (!copy)
			break;
		*copy = *card;
		copy->ports = NULL;
		copy->port_count = 0;
		if (history_reach_port(copy, card->port_count))
			memcpy(copy->ports, card->ports, card->port_count * sizeof(*card->ports));
	}
	return before;
}

void events_log(const struct history *before, struct history *after, const struct link_limits *limits)
{
	static const struct adapter_memory new_card;
	bool same_boot = clock_between(&before->lifetime.read_at, &after->lifetime.read_at) >= 0;

	for_each_in(card, after->adapters, after->adapter_count) {
		struct comparison of = { .history = after,
					 .last_check = before->lifetime.now,
					 .key = card->key,
					 .limits = limits,
					 .log_read_at = same_boot ? before->kernel_log.read_at : 0 };
		const struct adapter_memory *old = find_card(before, card);

		text_copy(of.name, sizeof(of.name), card->name);
		find_incidents(&of, old ? old : &new_card, card);
		if (old)
			compare_adapters(&of, old, card, same_boot);
		else if (replaces_a_card(before, after, card))
			add(&of, EVENT_CARD, 1, 0, card->guid);
	}
}
