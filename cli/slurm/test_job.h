#pragma once

#include <stdint.h>
#include <time.h>

#include "util/error.h"

/*
 * Looks for a job that has come to wait for nodes since that time, in a partition that has this node. One that
 * waited while the node was idle has no use for it. Returns its id, 0 for none, or -1.
 */
int64_t waiting_jobs_find(const char *node, time_t since, struct error *error);
