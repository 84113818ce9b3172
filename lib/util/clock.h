/* Time, always in milliseconds on the boot clock, which nobody can set. */
#pragma once

#include <stdbool.h>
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

/*
 * A node's running time, summed over its boots. Memories are dated by it, so neither a reboot nor a jump of the
 * wall clock can age them or put them in the future.
 */
struct lifetime {
	struct moment read_at;
	int64_t now;
};

/* Moves it on to the given moment. Returns whether the node has booted since it was last moved. */
bool lifetime_advance(struct lifetime *lifetime, const struct moment *moment);
