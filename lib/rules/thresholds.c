#include "rules/thresholds.h"

#include <inttypes.h>

#include "model/history.h"
#include "util/macros.h"

#define MOST_BIT_ERRORS 1e-12

/* From HDR on, symbol errors are those left after error correction. Cables are tested to 1e-15. */
#define MOST_UNCORRECTED_ERRORS 1e-14

static const struct {
	int64_t an_hour;
	enum severity severity;
} limits[COUNTER_COUNT] = {
	[COUNTER_SYMBOL] = { 0, SEVERITY_FAIL }, /* its limit goes by the link's rate */
	[COUNTER_INTEGRITY] = { 10, SEVERITY_FAIL }, [COUNTER_OVERRUN] = { 10, SEVERITY_FAIL },
	[COUNTER_RECOVERY] = { 10, SEVERITY_WARN },  [COUNTER_RECEIVE] = { 1000, SEVERITY_WARN },
};

static const char *side(bool at_switch)
{
	return at_switch ? " at the switch" : "";
}

static void describe(const struct rise *rise, char message[MESSAGE_SIZE])
{
	text_format(message, MESSAGE_SIZE, "had %" PRId64 " %s%s in %s", rise->count,
		    link_counters[rise->counter].noun, side(rise->at_switch), text_span(rise->span).text);
}

/* A short span is not scaled up: one error in five minutes is not twelve an hour. */
static int64_t span_of_allowance(const struct rise *rise)
{
	return MAX(rise->span, HOUR);
}

static enum severity judge_symbols(const struct rise *rise, char message[MESSAGE_SIZE])
{
	double bits_a_ms = (double)rise->mbps * 1000, count = (double)rise->count;
	double bits = bits_a_ms * (double)span_of_allowance(rise);
	bool fails = count > MOST_BIT_ERRORS * bits;

	if (bits <= 0 || !(fails || (rise->speed >= SPEED_HDR && count > MOST_UNCORRECTED_ERRORS * bits)))
		return SEVERITY_OFF;
	describe(rise, message);
	text_append(message, MESSAGE_SIZE, ", a bit error rate of %.1e, expected at most %.0e",
		    count / (bits_a_ms * (double)rise->span), fails ? MOST_BIT_ERRORS : MOST_UNCORRECTED_ERRORS);
	return fails ? SEVERITY_FAIL : SEVERITY_WARN;
}

static enum severity judge_count(const struct rise *rise, char message[MESSAGE_SIZE])
{
	int64_t limit = limits[rise->counter].an_hour;

	if (!limit || rise->count * HOUR < limit * span_of_allowance(rise))
		return SEVERITY_OFF;
	describe(rise, message);
	text_append(message, MESSAGE_SIZE, ", expected under %" PRId64 " an hour", limit);
	return limits[rise->counter].severity;
}

/* A counter that has run into its ceiling may have missed any number of errors. */
static enum severity judge_ceiling(const struct rise *rise, char message[MESSAGE_SIZE])
{
	describe(rise, message);
	text_append(message, MESSAGE_SIZE, " before the counter stuck, expected it to stay under %" PRId64,
		    link_counters[rise->counter].ceiling);
	return limits[rise->counter].severity;
}

enum severity thresholds_judge(const struct rise *rise, char message[MESSAGE_SIZE])
{
	enum severity severity = SEVERITY_OFF;

	/* Omni-Path counts its routine replays as integrity errors. */
	if (rise->family == FAMILY_OMNI_PATH && rise->counter == COUNTER_INTEGRITY)
		return SEVERITY_OFF;
	if (rise->span >= SHORTEST_ERROR_SPAN)
		severity =
			rise->counter == COUNTER_SYMBOL ? judge_symbols(rise, message) : judge_count(rise, message);
	if (rise->ends_at_ceiling && rise->count > 0 && severity < limits[rise->counter].severity)
		severity = judge_ceiling(rise, message);
	return severity;
}

enum severity thresholds_judge_losses(int64_t losses, int64_t span, char message[MESSAGE_SIZE])
{
	int64_t limit = span <= HOUR ? 3 : REMEMBERED_LOSSES;

	if (span > DAY || losses < limit)
		return SEVERITY_OFF;
	text_format(message, MESSAGE_SIZE, "lost its link %" PRId64 " times in %s, expected under %" PRId64, losses,
		    span <= HOUR ? "an hour" : "a day", limit);
	return code_table[CODE_FLAP].severity;
}

enum severity thresholds_judge_ceilings(const int64_t counters[COUNTER_COUNT], bool at_switch,
					char message[MESSAGE_SIZE])
{
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		if (counters[counter] != link_counters[counter].ceiling)
			continue;
		text_format(message, MESSAGE_SIZE, "has %s%s stuck at %" PRId64 ", so new %s go unseen; clear it",
			    link_counters[counter].file, side(at_switch), counters[counter],
			    link_counters[counter].noun);
		return SEVERITY_NOTE;
	}
	return SEVERITY_OFF;
}

bool thresholds_is_unbroken(const int64_t before[COUNTER_COUNT], const int64_t after[COUNTER_COUNT])
{
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		if (after[counter] != COUNTER_UNREAD && after[counter] < before[counter])
			return false;
	return link_rise(before[COUNTER_LINK_DOWNED], after[COUNTER_LINK_DOWNED]) == 0;
}

void thresholds_weigh(struct rise rise, const int64_t before[COUNTER_COUNT], const int64_t after[COUNTER_COUNT],
		      struct excess *worst)
{
	struct excess excess;

	for (rise.counter = 0; rise.counter < COUNTER_COUNT; rise.counter++) {
		rise.count = link_rise(before[rise.counter], after[rise.counter]);
		rise.ends_at_ceiling = after[rise.counter] == link_counters[rise.counter].ceiling;
		excess.severity = thresholds_judge(&rise, excess.message);
		if (excess.severity > worst->severity)
			*worst = excess;
	}
}
