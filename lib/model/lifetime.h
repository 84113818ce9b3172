/*
 * A node's running time, summed over its boots. Memories are dated by it, so neither a reboot nor a jump of the
 * wall clock can age them or put them in the future.
 */
#pragma once

#include <stdbool.h>

#include "util/clock.h"

struct lifetime {
	struct moment read_at;
	int64_t now;
};

/* Moves it on to the given moment. Returns whether the node has booted since it was last moved. */
bool lifetime_advance(struct lifetime *lifetime, const struct moment *moment);
