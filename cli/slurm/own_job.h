/* What a command that runs inside a job asks of the controller, with its user's rights. */
#pragma once

#include <stdint.h>

#include "util/error.h"

/* Returns whether any job but this one, which may be 0, runs on the node, or -1. */
int own_job_shares_node(uint32_t id, const char *node, struct error *error);
