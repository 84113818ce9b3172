/* How long a port that may be coming up is given. */
#pragma once

#include "config/config.h"
#include "model/verdict.h"

#define LINK_WAIT (2 * SECOND)

bool link_wait_is_booting(int64_t uptime);

/* Returns 0 unless the verdict's worst finding is of a kind that passes by itself. */
int64_t link_wait_for(const struct verdict *verdict, const struct config *config, int64_t uptime);
