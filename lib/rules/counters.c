/* The rules on a port's counters: flap and errors. Only rises count, so nothing ever needs clearing. */
#include <inttypes.h>

#include "rules/judging.h"

#define FLAPS_PER_WEEK 5U

static void judge_flap(struct judging *judging, const struct port *port)
{
	static const int64_t spans[] = { HOUR, DAY };
	const struct history *history = judging->history;
	const char *key = history_key(snapshot_adapter_of(judging->snapshot, port));

	for (size_t i = 0; i < ARRAY_SIZE(spans); i++) {
		int64_t losses =
			event_log_flaps(&history->log, key, port->number, history->lifetime.now - spans[i]);

		if (judging_rule(judging, CODE_FLAP, port,
				 thresholds_judge_flap(&judging->config->limits, losses, spans[i])))
			return;
	}

	/* A cable that is lost now and then ends jobs too. It can still serve, so Fail= does not drain for it. */
	int64_t losses = event_log_flaps(&history->log, key, port->number, history->lifetime.now - EVENT_LIFE);
	unsigned limit = MAX(judging->config->limits.flaps_per_day, FLAPS_PER_WEEK);

	if (losses < limit)
		return;
	judging_rule(judging, CODE_FLAP, port,
		     link_ruling(SEVERITY_WARN, "lost its link %" PRId64 " times in a week, expected under %u",
				 losses, limit))
		->fixed = true;
}

static void judge_errors(struct judging *judging, const struct port *port, const struct port_memory *memory)
{
	const struct samples *far = &memory->link.samples;
	int64_t now = judging->history->lifetime.now;
	struct rise rise = { .limits = &judging->config->limits,
			     .on_ethernet = port->layer == LAYER_ETHERNET,
			     .mbps = port->rate.mbps,
			     .speed = port->rate.speed,
			     .family = snapshot_adapter_of(judging->snapshot, port)->family };
	struct ruling worst = SOUND;

	for_each_in(sample, memory->samples.items, memory->samples.count) {
		rise.span = now - sample->at;
		thresholds_weigh(rise, sample->counters, port->counters, &worst);
	}

	/* Each end counts what it receives, so a fault in this adapter's transmitter shows at the switch alone. */
	rise.at_switch = !rise.on_ethernet;
	if ((rise.on_ethernet || judging->config->mads) && now - far->last.at <= QUERY_LIFE) {
		for_each_in(sample, far->items, far->count) {
			rise.span = far->last.at - sample->at;
			thresholds_weigh(rise, sample->counters, far->last.counters, &worst);
		}
	}
	judging_rule(judging, CODE_ERRORS, port, worst);
}

static void judge_ceilings(struct judging *judging, const struct port *port)
{
	const struct port_query *query = judging_query(judging, port);
	struct ruling stuck = thresholds_judge_ceilings(port->counters, false);

	if (stuck.severity == SEVERITY_OFF && query->has_counters)
		stuck = thresholds_judge_ceilings(query->counters, true);
	if (stuck.severity != SEVERITY_OFF)
		judging_rule(judging, CODE_ERRORS, port, stuck)->fixed = true;
}

/* A container has no `counters` folder. If the probe was cut short, another finding says so already. */
static void judge_unread(struct judging *judging, const struct port *port)
{
	unsigned unread = 0;
	const char *file = NULL;

	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		if (port->counters[counter] == COUNTER_UNREAD && unread++ == 0)
			file = link_counters[counter].file;
	if (!unread || judging->snapshot->trouble[0])
		return;
	struct finding *finding =
		unread == COUNTER_COUNT
			? judging_port(judging, CODE_UNREADABLE, port,
				       "has no counters that could be read, so flaps and errors go unseen")
			: judging_port(judging, CODE_UNREADABLE, port,
				       "has counters that could not be read, such as %s", file);
	finding->severity = SEVERITY_INFO;
}

void counters_judge(struct judging *judging)
{
	for_each_port(port, judging->snapshot) {
		const struct port_memory *memory = history_of_port(judging->history, judging->snapshot, port);

		if (!snapshot_is_live(port))
			continue;
		judge_flap(judging, port);
		if (memory)
			judge_errors(judging, port, memory);
		if (port->layer != LAYER_INFINIBAND)
			continue;
		judge_ceilings(judging, port);
		judge_unread(judging, port);
	}
}
