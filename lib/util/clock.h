/* Time, always in milliseconds on the boot clock, which nobody can set. */
#pragma once

#include <stdint.h>

#define SECOND INT64_C(1000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

#define BOOT_ID_SIZE 40

/* A reading of the boot clock, with the boot that it belongs to. */
struct moment {
	char boot[BOOT_ID_SIZE];
	int64_t uptime;
};

int64_t clock_uptime(void);
struct moment clock_moment(void);
void clock_sleep(int64_t ms);

/* The time from one moment to a later one, or -1 if a reboot lies between them. */
int64_t clock_between(const struct moment *earlier, const struct moment *later);
