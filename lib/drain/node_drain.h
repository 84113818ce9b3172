/* Drains and undrains this node after a check. policy/drain.h has the states, and decides. */
#pragma once

#include "check/check.h"
#include "policy/drain.h"

/*
 * An admin's resume, or a loss that is excused, makes it run the check again. Fails if the controller did, and
 * *result is then DRAIN_NOT_TRIED.
 */
int node_drain_update(struct check *check, enum drain_result *result, struct error *error);

/* Whether a job start has to call that. This needs libc alone, so that a sound node never loads the library. */
bool node_drain_is_needed(const struct check *check);

/* Whether there is a loss that may have been planned work, and that this check should ask about. */
bool node_drain_has_new_loss(const struct check *check);
