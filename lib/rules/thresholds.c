#include "rules/thresholds.h"

#include <inttypes.h>

#define FULL_WIDTH 4U

/* From HDR on, symbol errors are those left after error correction, and a hundredth of the limit is a warning. */
#define CORRECTED_SHARE 100

/* A receive error is one bad packet, of which a sound link has many more than of the other kinds. */
#define RECEIVE_FACTOR 100

struct ruling link_ruling(enum severity severity, const char *format, ...)
{
	struct ruling ruling = { .severity = severity };
	va_list args;

	va_start(args, format);
	vsnprintf(ruling.message, sizeof(ruling.message), format, args);
	va_end(args);
	return ruling;
}

struct ruling link_judge_width(struct rate rate, unsigned enabled_lanes, enum family family)
{
	/* Omni-Path shows 2X and 3X as 1X, and one XDR lane is a way to cable a port. */
	if (rate.lanes == 1)
		return link_ruling(family == FAMILY_OMNI_PATH || rate.speed == SPEED_XDR ? SEVERITY_WARN
											 : SEVERITY_FAIL,
				   "is %s, expected 4X", link_rate_text(rate).text);

	/* A split port has only 2X enabled. A half-rate card may choose 2X on a 4X port, so this only warns. */
	if (!rate.lanes || rate.lanes >= MIN(enabled_lanes, FULL_WIDTH))
		return SOUND;
	return link_ruling(SEVERITY_WARN, "is %s, expected 4X as both ends have it enabled",
			   link_rate_text(rate).text);
}

struct ruling link_judge_speed(struct rate rate, uint32_t model)
{
	if (rate.speed != SPEED_SDR || !hardware_is_fdr_or_later(model))
		return SOUND;
	return link_ruling(code_table[CODE_SLOW].severity,
			   "is %s, expected more of a card that reaches FDR or beyond", link_rate_text(rate).text);
}

struct ruling link_judge_init(enum state state, bool another_is_active)
{
	if (state == STATE_UNREAD || state == STATE_ACTIVE)
		return SOUND;
	return link_ruling(another_is_active ? SEVERITY_WARN : SEVERITY_FAIL,
			   "is %s with its link up, expected a subnet manager to make it ACTIVE",
			   link_state_names[state]);
}

struct ruling link_judge_sm(enum test_result sm, unsigned lid)
{
	enum severity severity = code_table[CODE_NO_SM].severity;

	if (sm != TEST_FAILED)
		return SOUND;
	if (!lid)
		return link_ruling(severity, "knows of no subnet manager, expected one to be running");
	return link_ruling(severity, "gets no answer from the subnet manager at LID %u, expected one", lid);
}

static enum severity severity_of(enum counter counter)
{
	return counter == COUNTER_RECOVERY || counter == COUNTER_RECEIVE ? SEVERITY_WARN : SEVERITY_FAIL;
}

const char *thresholds_noun(const struct rise *rise)
{
	if (rise->count == 1)
		return rise->on_ethernet ? "CRC error" : link_counters[rise->counter].singular;
	return rise->on_ethernet ? "CRC errors" : link_counters[rise->counter].noun;
}

static const char *side(bool at_switch)
{
	return at_switch ? " at the switch" : "";
}

/* "had 30 symbol errors in 10m", and then the rest of the message. */
#define RISE_RULING(rise, severity, rest, ...)                                                                     \
	link_ruling(severity, "had %" PRId64 " %s%s in %s" rest, (rise)->count, thresholds_noun(rise),             \
		    side((rise)->at_switch), text_span((rise)->span).text, __VA_ARGS__)

/* A short span is not scaled up: one error in five minutes is not twelve an hour. */
static int64_t span_of_allowance(const struct rise *rise)
{
	return MAX(rise->span, HOUR);
}

static struct ruling judge_bit_errors(const struct rise *rise)
{
	double bits_a_ms = (double)rise->mbps * 1000, count = (double)rise->count;
	double bits = bits_a_ms * (double)span_of_allowance(rise), most = rise->limits->bit_error_rate;
	bool is_past_limit = count > most * bits;

	if (!is_past_limit && rise->speed >= SPEED_HDR && !rise->on_ethernet)
		most /= CORRECTED_SHARE;
	if (bits <= 0 || count <= most * bits)
		return SOUND;
	return RISE_RULING(rise, is_past_limit ? severity_of(rise->counter) : SEVERITY_WARN,
			   ", a bit error rate of %.1e, expected at most %g",
			   count / (bits_a_ms * (double)rise->span), most);
}

static struct ruling judge_count(const struct rise *rise)
{
	int64_t limit =
		(int64_t)rise->limits->errors_per_hour * (rise->counter == COUNTER_RECEIVE ? RECEIVE_FACTOR : 1);

	if (rise->count * HOUR < limit * span_of_allowance(rise))
		return SOUND;
	return RISE_RULING(rise, severity_of(rise->counter), ", expected under %" PRId64 " an hour", limit);
}

struct ruling thresholds_judge(const struct rise *rise)
{
	struct ruling ruling = SOUND;

	/* Omni-Path counts its routine replays as integrity errors. */
	if (rise->family == FAMILY_OMNI_PATH && rise->counter == COUNTER_INTEGRITY)
		return SOUND;
	if (rise->counter == COUNTER_LINK_DOWNED)
		return SOUND;

	/* A frame with a bad CRC is a receive error, and has at least one bad bit. */
	if (rise->span >= SHORTEST_ERROR_SPAN && (rise->counter == COUNTER_SYMBOL || rise->on_ethernet))
		ruling = judge_bit_errors(rise);
	if (rise->span >= SHORTEST_ERROR_SPAN && rise->counter != COUNTER_SYMBOL && ruling.severity == SEVERITY_OFF)
		ruling = judge_count(rise);

	/* A counter that has run into its ceiling may have missed any number of errors. */
	if (rise->ends_at_ceiling && rise->count > 0 && ruling.severity < severity_of(rise->counter))
		return RISE_RULING(rise, severity_of(rise->counter),
				   " before the counter stuck, expected it to stay under %" PRId64,
				   link_counters[rise->counter].ceiling);
	return ruling;
}

struct ruling thresholds_judge_flap(const struct link_limits *limits, int64_t losses, int64_t span)
{
	int64_t limit = span <= HOUR ? limits->flaps_per_hour : limits->flaps_per_day;

	if (span > DAY || losses < limit)
		return SOUND;
	return link_ruling(code_table[CODE_FLAP].severity,
			   "lost its link %" PRId64 " time%s in %s, expected under %" PRId64, losses,
			   losses == 1 ? "" : "s", span <= HOUR ? "an hour" : "a day", limit);
}

struct ruling thresholds_judge_ceilings(const int64_t counters[COUNTER_COUNT], bool at_switch)
{
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		if (counters[counter] == link_counters[counter].ceiling)
			return link_ruling(SEVERITY_INFO,
					   "has %s%s stuck at %" PRId64 ", so new %s go unseen; clear it",
					   link_counters[counter].file, side(at_switch), counters[counter],
					   link_counters[counter].noun);
	return SOUND;
}

bool thresholds_is_unbroken(const int64_t before[COUNTER_COUNT], const int64_t after[COUNTER_COUNT])
{
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		if (after[counter] != COUNTER_UNREAD && after[counter] < before[counter])
			return false;
	return link_rise(before[COUNTER_LINK_DOWNED], after[COUNTER_LINK_DOWNED]) == 0;
}

void thresholds_weigh(struct rise rise, const int64_t before[COUNTER_COUNT], const int64_t after[COUNTER_COUNT],
		      struct ruling *worst)
{
	for (rise.counter = 0; rise.counter < COUNTER_COUNT; rise.counter++) {
		rise.count = link_rise(before[rise.counter], after[rise.counter]);
		rise.ends_at_ceiling =
			!rise.on_ethernet && after[rise.counter] == link_counters[rise.counter].ceiling;
		struct ruling ruling = thresholds_judge(&rise);

		if (ruling.severity > worst->severity)
			*worst = ruling;
	}
}
