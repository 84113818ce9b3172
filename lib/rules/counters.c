/* The rules on a port's counters: flap and errors. Only rises count, so nothing ever needs clearing. */
#include <inttypes.h>

#include "rules/judging.h"
#include "rules/tolerance.h"
#include "util/macros.h"

static void judge_flap(struct judging *judging, const struct port *port, const struct port_memory *memory)
{
	static const struct {
		int64_t span, losses;
		const char *words;
	} limits[] = { { HOUR, 3, "an hour" }, { DAY, REMEMBERED_LOSSES, "a day" } };

	for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
		int64_t losses = 0;

		/* Losses that may have come before the span are left out. */
		for (unsigned j = 0; j < memory->loss_count; j++)
			if (memory->losses[j].after >= judging->history->lifetime.now - limits[i].span)
				losses += memory->losses[j].count;
		if (losses >= limits[i].losses) {
			judging_port(judging, CODE_FLAP, port,
				     "lost its link %" PRId64 " times in %s, expected under %" PRId64, losses,
				     limits[i].words, limits[i].losses);
			return;
		}
	}
}

static void judge_errors(struct judging *judging, const struct port *port, const struct port_memory *memory)
{
	enum severity worst = SEVERITY_OFF;
	char message[MESSAGE_SIZE], worst_message[MESSAGE_SIZE];

	for (const struct sample *sample = memory->samples; sample < memory->samples + memory->sample_count;
	     sample++) {
		for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
			struct rise rise = {
				.counter = counter,
				.count = link_rise(sample->counters[counter], port->counters[counter]),
				.span = judging->history->lifetime.now - sample->at,
				.mbps = port->rate.mbps,
				.family = snapshot_adapter_of(judging->snapshot, port)->family,
			};
			enum severity severity = tolerance_judge(&rise, message);

			if (severity > worst) {
				worst = severity;
				text_copy(worst_message, sizeof(worst_message), message);
			}
		}
	}
	if (worst != SEVERITY_OFF)
		judging_port(judging, CODE_ERRORS, port, "%s", worst_message)->severity = worst;
}

static void note_saturation(struct judging *judging, const struct port *port)
{
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		if (port->counters[counter] != link_counters[counter].ceiling)
			continue;
		struct finding *finding = judging_port(
			judging, CODE_ERRORS, port, "has %s stuck at %" PRId64 ", so new %s go unseen; clear it",
			link_counters[counter].file, port->counters[counter], link_counters[counter].noun);
		finding->severity = SEVERITY_NOTE;
		finding->fixed = true;
		return;
	}
}

void counters_judge(struct judging *judging)
{
	for_each_port(port, judging->snapshot) {
		const struct port_memory *memory = history_of_port(judging->history, judging->snapshot, port);

		if (!snapshot_is_live(port) || port->layer != LAYER_INFINIBAND)
			continue;
		if (memory) {
			judge_flap(judging, port, memory);
			judge_errors(judging, port, memory);
		}
		note_saturation(judging, port);
	}
}
