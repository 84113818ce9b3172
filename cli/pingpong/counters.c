#include "cli/pingpong/counters.h"

#include <inttypes.h>
#include <string.h>

#include "rules/thresholds.h"
#include "util/macros.h"

/* Fewer errors than this say nothing of their rate. */
#define ERRORS_FOR_A_RATE 3

/* The limits are for an hour, and a test is far shorter, so a rise is taken as if it went on. */
static enum severity judge_rise(struct rise rise)
{
	char ignored[MESSAGE_SIZE];

	if (rise.count >= ERRORS_FOR_A_RATE)
		rise.count = (int64_t)((double)rise.count * HOUR / (double)rise.span);
	rise.span = HOUR;
	return thresholds_judge(&rise, ignored);
}

static void compare_end(struct rise rise, const int64_t before[COUNTER_COUNT], const int64_t after[COUNTER_COUNT],
			struct excess *worst)
{
	char stuck[MESSAGE_SIZE];

	for (rise.counter = 0; rise.counter < COUNTER_COUNT; rise.counter++) {
		rise.count = link_rise(before[rise.counter], after[rise.counter]);
		enum severity severity = judge_rise(rise);

		if (severity <= worst->severity)
			continue;
		worst->severity = severity;
		text_format(worst->message, MESSAGE_SIZE,
			    "had %" PRId64 " %s%s in %s of traffic, expected next to none", rise.count,
			    thresholds_noun(&rise), rise.at_switch ? " at the switch" : "",
			    text_span(rise.span).text);
	}
	if (worst->severity < SEVERITY_WARN && !rise.on_ethernet &&
	    thresholds_judge_ceilings(after, rise.at_switch, stuck)) {
		worst->severity = SEVERITY_WARN;
		text_copy(worst->message, MESSAGE_SIZE, stuck);
	}
}

static const struct port *find_port(const struct snapshot *snapshot, const char *name)
{
	for_each_port(port, snapshot)
		if (strcmp(port->name, name) == 0)
			return port;
	return NULL;
}

static const struct port_query *query_of(const struct report *check, const struct port *port)
{
	return &check->verdict->queries[port - check->snapshot->ports];
}

void counters_compare(const struct report *before, const struct report *after, const struct port *port,
		      const struct link_limits *limits, struct trouble *trouble)
{
	const struct port *now = find_port(after->snapshot, port->name);
	struct excess worst = { SEVERITY_OFF, "" };
	struct rise rise = {
		.limits = limits,
		.on_ethernet = port->layer == LAYER_ETHERNET,
		.span = MAX(clock_between(&before->snapshot->taken, &after->snapshot->taken), SECOND),
		.mbps = port->rate.mbps,
		.speed = port->rate.speed,
		.family = snapshot_adapter_of(before->snapshot, port)->family,
	};

	if (!now || now->state == STATE_UNREAD) {
		testbed_set_trouble(trouble, CODE_UNREADABLE, SEVERITY_UNKNOWN, false,
				    "could not be read after the traffic");
		return;
	}
	if (now->state != STATE_ACTIVE ||
	    link_rise(port->counters[COUNTER_LINK_DOWNED], now->counters[COUNTER_LINK_DOWNED])) {
		testbed_set_trouble(trouble, CODE_FLAP, SEVERITY_FAIL, true, "lost its link during %s of traffic",
				    text_span(rise.span).text);
		return;
	}
	compare_end(rise, port->counters, now->counters, &worst);
	rise.at_switch = true;
	if (query_of(before, port)->has_counters && query_of(after, now)->has_counters)
		compare_end(rise, query_of(before, port)->counters, query_of(after, now)->counters, &worst);
	if (worst.severity != SEVERITY_OFF)
		testbed_set_trouble(trouble, CODE_ERRORS, worst.severity, true, "%s", worst.message);
}
