#include "rules/thresholds.h"

#include <inttypes.h>

#include "util/macros.h"

/* From HDR on, symbol errors are those left after error correction, and a hundredth of the limit is a warning. */
#define CORRECTED_SHARE 100

/* A receive error is one bad packet, of which a sound link has many more than of the other kinds. */
#define RECEIVE_FACTOR 100

static enum severity severity_of(enum counter counter)
{
	return counter == COUNTER_RECOVERY || counter == COUNTER_RECEIVE ? SEVERITY_WARN : SEVERITY_FAIL;
}

const char *thresholds_noun(const struct rise *rise)
{
	return rise->on_ethernet ? "CRC errors" : link_counters[rise->counter].noun;
}

static const char *side(bool at_switch)
{
	return at_switch ? " at the switch" : "";
}

static void describe(const struct rise *rise, char message[MESSAGE_SIZE])
{
	text_format(message, MESSAGE_SIZE, "had %" PRId64 " %s%s in %s", rise->count, thresholds_noun(rise),
		    side(rise->at_switch), text_span(rise->span).text);
}

/* A short span is not scaled up: one error in five minutes is not twelve an hour. */
static int64_t span_of_allowance(const struct rise *rise)
{
	return MAX(rise->span, HOUR);
}

static enum severity judge_bit_errors(const struct rise *rise, char message[MESSAGE_SIZE])
{
	double bits_a_ms = (double)rise->mbps * 1000, count = (double)rise->count;
	double bits = bits_a_ms * (double)span_of_allowance(rise), most = rise->limits->bit_error_rate;
	bool is_past_limit = count > most * bits;

	if (!is_past_limit && rise->speed >= SPEED_HDR && !rise->on_ethernet)
		most /= CORRECTED_SHARE;
	if (bits <= 0 || count <= most * bits)
		return SEVERITY_OFF;
	describe(rise, message);
	text_append(message, MESSAGE_SIZE, ", a bit error rate of %.1e, expected at most %g",
		    count / (bits_a_ms * (double)rise->span), most);
	return is_past_limit ? severity_of(rise->counter) : SEVERITY_WARN;
}

static enum severity judge_count(const struct rise *rise, char message[MESSAGE_SIZE])
{
	int64_t limit =
		(int64_t)rise->limits->errors_per_hour * (rise->counter == COUNTER_RECEIVE ? RECEIVE_FACTOR : 1);

	if (rise->count * HOUR < limit * span_of_allowance(rise))
		return SEVERITY_OFF;
	describe(rise, message);
	text_append(message, MESSAGE_SIZE, ", expected under %" PRId64 " an hour", limit);
	return severity_of(rise->counter);
}

/* A counter that has run into its ceiling may have missed any number of errors. */
static enum severity judge_ceiling(const struct rise *rise, char message[MESSAGE_SIZE])
{
	describe(rise, message);
	text_append(message, MESSAGE_SIZE, " before the counter stuck, expected it to stay under %" PRId64,
		    link_counters[rise->counter].ceiling);
	return severity_of(rise->counter);
}

enum severity thresholds_judge(const struct rise *rise, char message[MESSAGE_SIZE])
{
	enum severity severity = SEVERITY_OFF;

	/* Omni-Path counts its routine replays as integrity errors. */
	if (rise->family == FAMILY_OMNI_PATH && rise->counter == COUNTER_INTEGRITY)
		return SEVERITY_OFF;
	if (rise->counter == COUNTER_LINK_DOWNED)
		return SEVERITY_OFF;

	/* A frame with a bad CRC is a receive error, and has at least one bad bit. */
	if (rise->span >= SHORTEST_ERROR_SPAN && (rise->counter == COUNTER_SYMBOL || rise->on_ethernet))
		severity = judge_bit_errors(rise, message);
	if (rise->span >= SHORTEST_ERROR_SPAN && rise->counter != COUNTER_SYMBOL && severity == SEVERITY_OFF)
		severity = judge_count(rise, message);
	if (rise->ends_at_ceiling && rise->count > 0 && severity < severity_of(rise->counter))
		severity = judge_ceiling(rise, message);
	return severity;
}

enum severity thresholds_judge_flap(const struct link_limits *limits, int64_t losses, int64_t span,
				    char message[MESSAGE_SIZE])
{
	int64_t limit = span <= HOUR ? limits->flaps_per_hour : limits->flaps_per_day;

	if (span > DAY || losses < limit)
		return SEVERITY_OFF;
	text_format(message, MESSAGE_SIZE, "lost its link %" PRId64 " time%s in %s, expected under %" PRId64,
		    losses, losses == 1 ? "" : "s", span <= HOUR ? "an hour" : "a day", limit);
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
		return SEVERITY_INFO;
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
		rise.ends_at_ceiling =
			!rise.on_ethernet && after[rise.counter] == link_counters[rise.counter].ceiling;
		excess.severity = thresholds_judge(&rise, excess.message);
		if (excess.severity > worst->severity)
			*worst = excess;
	}
}
