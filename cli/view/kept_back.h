/* What MaxDrained would make of the failures of the nodes that only observe, by this host's config. */
#pragma once

#include "cli/view/cluster_view.h"

struct observed {
	size_t drains;
	bool at_most; /* the default also spares a node of each partition, and those take a call of their own */
	bool config_differs; /* it does not tell these nodes to observe, so they may have another MaxDrained too */
};

/* Whether the node fails, and only Action=observe and perhaps MaxDrained keep it in service. */
bool observed_would_drain(const struct cluster_view *view, const struct slurm_node *node);

/* All nodes compete for the room, and the drains of the chosen ones are counted. */
int observed_count(struct observed *observed, const struct cluster_view *view, const bool *chosen,
		   struct error *error);
