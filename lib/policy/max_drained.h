/*
 * MaxDrained. Nodes have no lock in common, so each drains itself, counts, and undoes its drain unless it has seen
 * a count within MaxDrained. Whichever node sees that last has counted all that stay, so they cannot be too many.
 */
#pragma once

#include "config/config.h"
#include "model/node_table.h"

struct cap_ruling {
	enum {
		CAP_KEEP,
		CAP_WAIT, /* too many, but it is for later drains to give way */
		CAP_UNDO,
	} answer;
	const char *why; /* it follows "as" */
};

unsigned max_drained_limit(const struct max_drained *cap, const struct node_table *table);

/* Before a drain, only CAP_KEEP lets it be made. `partitions` are needed if the cap spares them. */
struct cap_ruling max_drained_rule(const struct max_drained *cap, const struct slurm_node *self,
				   const struct node_table *table, const struct partitions *partitions);

/* Whether the drains that are older than this node's fill the cap by themselves. */
bool max_drained_is_past(const struct max_drained *cap, const struct slurm_node *self,
			 const struct node_table *table);
