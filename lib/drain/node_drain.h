/* What follows a check on Slurm's behalf: the drain rule, the node's note, and word to the jobs. */
#pragma once

#include "check/check.h"
#include "check/tell_jobs.h"
#include "policy/drain.h"

/*
 * Does all that, and saves the history. It needs libc alone unless there is something to ask or to tell. `step` is
 * NULL unless one has just failed. Fails if the drain could not be seen to, and *result is then DRAIN_NOT_TRIED.
 */
int node_drain_update(struct check *check, const struct failed_step *step, enum drain_result *result,
		      struct error *error);

/* The part that calls the controller, from the decision's first step on. */
int node_drain_ask(struct check *check, const struct failed_step *step, struct drain *drain, enum drain_step first,
		   struct error *error);
