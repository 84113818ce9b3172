/* One probe runs on a node at a time. It holds the lock while it lives, so none piles up behind a stuck one. */
#pragma once

#include "check/check.h"

enum probe_lock {
	LOCK_TAKEN,
	LOCK_STUCK, /* the probe that was last abandoned is still in its read */
	LOCK_BUSY,
};

/* A node that cannot make the lock, and a user who may not, get LOCK_TAKEN and probe without. */
enum probe_lock probe_lock_take(struct check *check, int64_t deadline);
void probe_lock_release(struct check *check);

/*
 * If a probe is under way, waits for its record. Returns whether that finds the node sound, and so spares this
 * check a probe of its own: a hundred jobs that start together would otherwise queue for longer than `Timeout`.
 */
bool probe_lock_share(struct check *check);
