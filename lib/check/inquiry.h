/* What a check asks beyond sysfs, of which ports, and for how long. */
#pragma once

#include "check/check.h"

struct inquiry;

/* Plans it from the check's depth and its last look. Returns NULL if there is nothing to ask. */
struct inquiry *inquiry_plan(const struct check *check);
void inquiry_free(struct inquiry *inquiry);

/* Returns whether the fabric told anything. */
bool inquiry_run(struct inquiry *inquiry, struct check *check);

/* Gives the answers to the ports of a later snapshot. */
void inquiry_apply(const struct inquiry *inquiry, struct snapshot *snapshot);
