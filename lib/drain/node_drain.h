/* What follows a check on Slurm's behalf: the drain rule, the node's note, and word to the jobs. */
#pragma once

#include "check/check.h"
#include "drain/drain.h"

/*
 * Does all that, and saves the history. `step` is NULL unless one has just failed. Fails if it could not be decided
 * whether to drain the node, and *result is then DRAIN_NOT_TRIED. Once the node is drained, or the call to drain it
 * has timed out, *result is DRAIN_IN_FORCE whatever fails later.
 */
int node_drain_update(struct check *check, const struct failed_step *step, enum drain_result *result,
		      struct error *error);

/* The rest is in node_idle.c, which links libc alone, so that the prolog of a sound node needs no worker. */

/* The input to the drain rule from a node's own check. */
struct drain node_idle_case(struct check *check);

/* Saves the history, unless another check has it. Returns whether the controller need not be called. */
bool node_idle_save(struct check *check);
