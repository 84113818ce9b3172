/* How many errors are too many for a link. */
#pragma once

#include "model/code.h"
#include "model/hardware.h"
#include "model/verdict.h"

/* Errors come in bursts, so a shorter look says nothing of their rate. */
#define SHORTEST_ERROR_SPAN (5 * MINUTE)

/* A counter's rise over a span of time, on a link of some rate. */
struct rise {
	enum counter counter;
	int64_t count;
	int64_t span;
	int64_t mbps;
	enum family family;
};

/* Returns SEVERITY_OFF for a rise that is within the limit; otherwise it also writes what was seen and expected. */
enum severity tolerance_judge(const struct rise *rise, char message[MESSAGE_SIZE]);
