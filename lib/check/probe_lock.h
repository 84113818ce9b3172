/* One probe runs on a node at a time. It holds the lock while it lives, so none piles up behind a stuck one. */
#pragma once

#include "check/check.h"

enum turn {
	TURN_OURS,
	TURN_STUCK, /* the probe that was last abandoned is still in its read; the check's history tells of it */
	TURN_MISSED,
};

/* Takes the lock until check_release(). A node that cannot make one, and a user who may not, probe without. */
enum turn turn_take(struct check *check, int64_t deadline);

/*
 * If a probe is under way, waits for its record. Returns whether that finds the node sound, and so spares this
 * check a probe of its own: a hundred jobs that start together would otherwise queue for longer than `Timeout`.
 */
bool turn_share(const struct check *check, struct record *record);
