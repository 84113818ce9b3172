/* What a link's counters say of the traffic that went over it between two checks. Pure. */
#pragma once

#include "cli/pingpong/testbed.h"
#include "config/config.h"
#include "output/report.h"

/* Judges the adapter's end and the switch's. Leaves the trouble as it is if the link was sound. */
void counters_compare(const struct report *before, const struct report *after, const struct port *port,
		      const struct link_limits *limits, struct trouble *trouble);
