/* The time of day, in Unix seconds. It dates what people read, and no verdict or drain rests on it. */
#pragma once

#include "util/text.h"

int64_t wall_clock_now(void);

/* The time that many milliseconds ago. It subtracts before it rounds, or an event could seem older than its job. */
int64_t wall_clock_ago(int64_t ms);

/* "at about 22:13" or "between 22:01 and 22:13", in local time, with the day unless it is today. */
struct phrase wall_clock_between(int64_t after, int64_t before);
