/* Moves or ends a job whose nodes will not do. policy/placement.h decides; this acts. */
#pragma once

#include "slurm/jobs.h"

#define CANNOT_RUN "ib-check: %s: the job cannot run on this node: %s"

/*
 * Deals with all the objections at once, and gives what it did. For PLACE_REFUSE the caller must see to the rest.
 * `node` is this one.
 */
int move_job(struct job *job, enum mode_kind mode, const struct job_reports *objections, const char *node,
	     enum placement *placement, struct error *error);
