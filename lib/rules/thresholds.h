/* How many errors are too many for a link. */
#pragma once

#include "config/config.h"
#include "model/code.h"
#include "model/hardware.h"
#include "model/verdict.h"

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

/* Returns SEVERITY_OFF for a rise that is within the limit; otherwise it also writes what was seen and expected. */
enum severity thresholds_judge(const struct rise *rise, char message[MESSAGE_SIZE]);

/* The same for link losses, all of which came within a span. */
enum severity thresholds_judge_flap(const struct link_limits *limits, int64_t losses, int64_t span,
				    char message[MESSAGE_SIZE]);

/* The same for one reading, in which a counter that can rise no further is worth a note. */
enum severity thresholds_judge_ceilings(const int64_t counters[COUNTER_COUNT], bool at_switch,
					char message[MESSAGE_SIZE]);

/*
 * Whether the rises between two readings say anything of the link. They do not after a reset, nor after a loss:
 * a cable that is pulled or a switch that reboots makes a burst of errors.
 */
bool thresholds_is_unbroken(const int64_t before[COUNTER_COUNT], const int64_t after[COUNTER_COUNT]);

struct excess {
	enum severity severity;
	char message[MESSAGE_SIZE];
};

/* Judges each counter's rise between two readings, on the link and over the span of `rise`, and keeps the worst. */
void thresholds_weigh(struct rise rise, const int64_t before[COUNTER_COUNT], const int64_t after[COUNTER_COUNT],
		      struct excess *worst);
