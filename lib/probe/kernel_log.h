/* The kernel's own records for our adapters, from /dev/kmsg. */
#pragma once

#include "model/history.h"

/* Whether a link or an adapter has got worse since the last check, so that even a job's start should ask why. */
bool kernel_log_is_due(const struct history *history, const struct snapshot *snapshot);

/*
 * Fills in the log of a snapshot that has been probed, from where the history left off, also for adapters
 * that are gone. It asks no adapter and never waits, so it needs no child, and works behind a stuck probe.
 * A log that may not be read, as by a user, leaves the snapshot as it is.
 */
void kernel_log_read(const char *root, const struct history *history, struct snapshot *snapshot);
