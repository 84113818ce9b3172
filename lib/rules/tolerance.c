#include "rules/tolerance.h"

#include <inttypes.h>

#include "util/macros.h"

#define MOST_BIT_ERRORS 1e-12

static const struct {
	int64_t an_hour;
	enum severity severity;
} limits[COUNTER_COUNT] = {
	[COUNTER_INTEGRITY] = { 10, SEVERITY_FAIL },
	[COUNTER_OVERRUN] = { 10, SEVERITY_FAIL },
	[COUNTER_RECOVERY] = { 10, SEVERITY_WARN },
	[COUNTER_RECEIVE] = { 1000, SEVERITY_WARN },
};

static void describe(const struct rise *rise, char message[MESSAGE_SIZE])
{
	text_format(message, MESSAGE_SIZE, "had %" PRId64 " %s in %s", rise->count,
		    link_counters[rise->counter].noun, text_span(rise->span).text);
}

static enum severity judge_symbols(const struct rise *rise, char message[MESSAGE_SIZE])
{
	double bits = (double)rise->mbps * 1000 * (double)rise->span;

	if (bits <= 0 || (double)rise->count <= MOST_BIT_ERRORS * bits)
		return SEVERITY_OFF;
	describe(rise, message);
	text_append(message, MESSAGE_SIZE, ", a bit error rate of %.1e, expected at most %.0e",
		    (double)rise->count / bits, MOST_BIT_ERRORS);
	return SEVERITY_FAIL;
}

enum severity tolerance_judge(const struct rise *rise, char message[MESSAGE_SIZE])
{
	int64_t limit = limits[rise->counter].an_hour;

	/* Omni-Path counts its routine replays as integrity errors. */
	if (rise->span < SHORTEST_ERROR_SPAN ||
	    (rise->family == FAMILY_OMNI_PATH && rise->counter == COUNTER_INTEGRITY))
		return SEVERITY_OFF;
	if (rise->counter == COUNTER_SYMBOL)
		return judge_symbols(rise, message);

	/* A short span is not scaled up: one error in five minutes is not twelve an hour. */
	if (!limit || rise->count * HOUR < limit * MAX(rise->span, HOUR))
		return SEVERITY_OFF;
	describe(rise, message);
	text_append(message, MESSAGE_SIZE, ", expected under %" PRId64 " an hour", limit);
	return limits[rise->counter].severity;
}
