#include "cli/pingpong/task.h"

#include <inttypes.h>

#include "cli/view/wording.h"
#include "rules/thresholds.h"

/* Fewer errors than this say nothing of their rate. */
#define ERRORS_FOR_A_RATE 3

/* The limits are for an hour, and a test is far shorter, so a rise is taken as if it went on. */
static enum severity judge_rise(struct rise rise)
{
	if (rise.count >= ERRORS_FOR_A_RATE)
		rise.count = (int64_t)((double)rise.count * HOUR / (double)rise.span);
	rise.span = HOUR;
	return thresholds_judge(&rise).severity;
}

static void compare_end(struct rise rise, const int64_t before[COUNTER_COUNT], const int64_t after[COUNTER_COUNT],
			struct ruling *worst)
{
	for (rise.counter = 0; rise.counter < COUNTER_COUNT; rise.counter++) {
		rise.count = link_rise(before[rise.counter], after[rise.counter]);
		enum severity severity = judge_rise(rise);

		if (severity > worst->severity)
			*worst = link_ruling(severity,
					     "had %" PRId64 " %s%s in %s of traffic, expected next to none",
					     rise.count, thresholds_noun(&rise),
					     rise.at_switch ? " at the switch" : "", text_span(rise.span).text);
	}
	struct ruling stuck = thresholds_judge_ceilings(after, rise.at_switch);

	if (worst->severity < SEVERITY_WARN && !rise.on_ethernet && stuck.severity != SEVERITY_OFF)
		*worst = link_ruling(SEVERITY_WARN, "%s", stuck.message);
}

static const struct port *find_port(const struct snapshot *snapshot, const char *name)
{
	for_each_port(port, snapshot)
		if (strcmp(port->name, name) == 0)
			return port;
	return NULL;
}

static const struct port_query *query_of(const struct check_result *check, const struct port *port)
{
	return &check->verdict->queries[port - check->snapshot->ports];
}

void counters_compare(const struct check_result *before, const struct check_result *after, const struct port *port,
		      const struct link_limits *limits, struct trouble *trouble)
{
	const struct port *now = find_port(after->snapshot, port->name);
	struct ruling worst = SOUND;
	struct rise rise = {
		.limits = limits,
		.on_ethernet = port->layer == LAYER_ETHERNET,
		.span = MAX(clock_between(&before->snapshot->taken, &after->snapshot->taken), SECOND),
		.mbps = port->rate.mbps,
		.speed = port->rate.speed,
		.family = snapshot_adapter_of(before->snapshot, port)->family,
	};

	if (!now || now->state == STATE_UNREAD) {
		testbed_set_unknown(trouble, "could not be read after the traffic");
		return;
	}
	int64_t losses = link_rise(port->counters[COUNTER_LINK_DOWNED], now->counters[COUNTER_LINK_DOWNED]);

	if (losses || now->state != STATE_ACTIVE) {
		testbed_set_trouble(trouble, CODE_FLAP, SEVERITY_FAIL, true,
				    "lost its link %s during %s of traffic",
				    losses > 1 ? wording_count((size_t)losses, "time").text : "once",
				    text_span(rise.span).text);
		return;
	}
	compare_end(rise, port->counters, now->counters, &worst);
	if (port->crc_errors && now->crc_errors)
		compare_end(rise, (int64_t[COUNTER_COUNT]){ [COUNTER_RECEIVE] = port->crc_errors },
			    (int64_t[COUNTER_COUNT]){ [COUNTER_RECEIVE] = now->crc_errors }, &worst);
	rise.at_switch = true;
	if (query_of(before, port)->has_counters && query_of(after, now)->has_counters)
		compare_end(rise, query_of(before, port)->counters, query_of(after, now)->counters, &worst);
	if (worst.severity != SEVERITY_OFF)
		testbed_set_trouble(trouble, CODE_ERRORS, worst.severity, true, "%s", worst.message);
}
