/* The rules on a port's counters: flap and errors. Only rises count, so nothing ever needs clearing. */
#include "rules/judging.h"
#include "rules/thresholds.h"
#include "util/macros.h"

static void judge_flap(struct judging *judging, const struct port *port)
{
	static const int64_t spans[] = { HOUR, DAY };
	const struct history *history = judging->history;
	const char *key = history_key(snapshot_adapter_of(judging->snapshot, port));
	char message[MESSAGE_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(spans); i++) {
		int64_t losses =
			event_log_flaps(&history->log, key, port->number, history->lifetime.now - spans[i]);

		if (judging_rule(judging, CODE_FLAP, port,
				 thresholds_judge_flap(&judging->config->limits, losses, spans[i], message),
				 message))
			return;
	}
}

static void judge_errors(struct judging *judging, const struct port *port, const struct port_memory *memory)
{
	const struct link_memory *link = &memory->link;
	int64_t now = judging->history->lifetime.now;
	struct rise rise = { .limits = &judging->config->limits,
			     .on_ethernet = port->layer == LAYER_ETHERNET,
			     .mbps = port->rate.mbps,
			     .speed = port->rate.speed,
			     .family = snapshot_adapter_of(judging->snapshot, port)->family };
	struct excess worst = { SEVERITY_OFF, "" };

	for (unsigned i = 0; i < memory->sample_count; i++) {
		rise.span = now - memory->samples[i].at;
		thresholds_weigh(rise, memory->samples[i].counters, port->counters, &worst);
	}

	/* Each end counts what it receives, so a fault in this adapter's transmitter shows at the switch alone. */
	rise.at_switch = !rise.on_ethernet;
	for (unsigned i = 0; (rise.on_ethernet || judging->config->mads) && now - link->last.at <= QUERY_LIFE &&
			     i < link->sample_count;
	     i++) {
		rise.span = link->last.at - link->samples[i].at;
		thresholds_weigh(rise, link->samples[i].counters, link->last.counters, &worst);
	}
	judging_rule(judging, CODE_ERRORS, port, worst.severity, worst.message);
}

static void note_saturation(struct judging *judging, const struct port *port)
{
	const struct port_query *query = judging_query(judging, port);
	char message[MESSAGE_SIZE];
	enum severity severity = thresholds_judge_ceilings(port->counters, false, message);

	if (severity == SEVERITY_OFF && query->has_counters)
		severity = thresholds_judge_ceilings(query->counters, true, message);
	if (severity != SEVERITY_OFF)
		judging_rule(judging, CODE_ERRORS, port, severity, message)->fixed = true;
}

/* As in a container, which has no `counters` folder. Where the probe was cut short, that finding says it all. */
static void note_unread(struct judging *judging, const struct port *port)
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
		note_saturation(judging, port);
		note_unread(judging, port);
	}
}
