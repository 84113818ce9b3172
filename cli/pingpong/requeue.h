/* --requeue: a batch job moves itself off the nodes at fault. Its comment counts the moves, with the prolog's. */
#pragma once

#include "cli/pingpong/findings.h"

/*
 * Calls `announce` and requeues the job, which then ends this process; or fails, saying why it cannot be moved. The
 * findings must be sorted. Does nothing if no node is at fault.
 */
int requeue_job(uint32_t id, const struct findings *findings, void (*announce)(const char *text),
		struct error *error);
