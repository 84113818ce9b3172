/*
 * Holds libibverbs' list against sysfs: an adapter whose provider is missing looks
 * healthy there, but is not listed.
 */
#pragma once

#include "model/snapshot.h"

/* Marks this machine's adapters that libibverbs leaves out. Returns whether it is sure that there are none. */
bool providers_find(struct snapshot *snapshot, int64_t deadline);

/* A cheap positive number that changes when an adapter comes into use, or a provider is installed or removed. */
int64_t providers_stamp(const struct snapshot *snapshot);
