/* The time of day, in Unix seconds. It dates what people read, and no verdict or drain rests on it. */
#pragma once

#include "util/text.h"

int64_t wall_clock_now(void);

/*
 * "at about 22:13", or for a longer span "between 22:01 and 22:13", in local time and with the day unless it is
 * today.
 */
struct phrase wall_clock_between(int64_t after, int64_t before);
