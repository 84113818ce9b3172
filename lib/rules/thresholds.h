/* The rules on one link, which apply whether it is seen from its host, in a sweep of the subnet or in a test. */
#pragma once

#include "config/config.h"
#include "model/verdict.h"

/* What a rule makes of a link. For a sound one it is SOUND. */
struct ruling {
	enum severity severity;
	char message[MESSAGE_SIZE]; /* what was seen and what was expected */
};

#define SOUND ((struct ruling){ SEVERITY_OFF, "" })

struct ruling link_ruling(enum severity severity, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* `narrow`, for an ACTIVE link. `enabled_lanes` is the widest that both ends have enabled, or 0 if unknown. */
struct ruling link_judge_width(struct rate rate, unsigned enabled_lanes, enum family family);

/* `slow`, as far as an adapter's model tells. */
struct ruling link_judge_speed(struct rate rate, uint32_t model);

/* `init`, for a link that is up. */
struct ruling link_judge_init(enum state state, bool another_is_active);

/* `no-sm` */
struct ruling link_judge_sm(enum test_result sm, unsigned lid);

/* Errors come in bursts, so a shorter look says nothing of their rate. */
#define SHORTEST_ERROR_SPAN (5 * MINUTE)

/* A counter's rise over a span of time, on a link of some rate. */
struct rise {
	const struct link_limits *limits;
	enum counter counter;
	int64_t count;
	int64_t span;
	int64_t mbps;
	enum speed speed;
	enum family family;
	bool on_ethernet; /* whose receive errors are CRC errors, with no ceiling */
	bool ends_at_ceiling;
	bool at_switch; /* it was counted at the remote port */
};

/* "symbol errors" */
const char *thresholds_noun(const struct rise *rise);

/* `errors` */
struct ruling thresholds_judge(const struct rise *rise);

/* `flap`, for link losses that all came within a span. */
struct ruling thresholds_judge_flap(const struct link_limits *limits, int64_t losses, int64_t span);

/* `errors`, for one reading. A counter that can rise no further gives SEVERITY_INFO. */
struct ruling thresholds_judge_ceilings(const int64_t counters[COUNTER_COUNT], bool at_switch);

/*
 * Whether the rises between two readings say anything of the link. They do not after a reset, nor after a loss:
 * a cable that is pulled or a switch that reboots makes a burst of errors.
 */
bool thresholds_is_unbroken(const int64_t before[COUNTER_COUNT], const int64_t after[COUNTER_COUNT]);

/* Judges each counter's rise between two readings, on the link and over the span of `rise`, and keeps the worst. */
void thresholds_weigh(struct rise rise, const int64_t before[COUNTER_COUNT], const int64_t after[COUNTER_COUNT],
		      struct ruling *worst);
