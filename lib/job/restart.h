/*
 * --ib-check=requeue. A node whose link or port fails under such a job reports that on the job. If the script then
 * fails, its node has all the others checked, and requeues the job without those that have reported.
 */
#pragma once

#include <stdint.h>

#include "policy/comment.h"

#define RESTART_LINE_SIZE (2 * NODE_NAME_SIZE + REASON_SIZE + 256)

/* Before a check at the end of a step: whether a restart may hang on it. If so, it gets more time. */
bool restart_awaits_check(uint32_t job);

/* After a check at the end of a step: reports a link loss or a failure that came during this run. */
void restart_report_failure(uint32_t id, const char *node);

/* After the script has failed. Gives a line for the job's output, unless no node has reported. */
int restart_job(uint32_t id, const char *node, char line[RESTART_LINE_SIZE], struct error *error);
