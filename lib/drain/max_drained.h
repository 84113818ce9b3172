/*
 * MaxDrained. Nodes have no lock in common, so each drains itself, counts again, and undoes its drain if the count
 * is past the cap. The last node to keep its drain has counted all the others that stay, so the cap is kept.
 */
#pragma once

#include "config/config.h"
#include "model/node_table.h"

struct cap_ruling {
	enum {
		CAP_KEEP,
		CAP_WAIT, /* there are too many, but later drains are the ones to be undone */
		CAP_UNDO,
	} answer;
	const char *why; /* it follows "as" in the log */
};

/*
 * Whether such a drain is made without counting, and left out of the count. One job across a link at 1X SDR can
 * stall the fabric, and a node that has lost its fabric would fail job after job.
 */
bool max_drained_exempts(const struct max_drained *cap, bool endangers_fabric, bool has_lost_fabric);

/* Whether the node is in a drain of ours that is not exempt. */
bool max_drained_counts(const struct max_drained *cap, const struct slurm_node *node);

unsigned max_drained_limit(const struct max_drained *cap, const struct node_table *table);

/* Before a drain, only CAP_KEEP lets it be made. Only the default cap needs `partitions`. */
struct cap_ruling max_drained_rule(const struct max_drained *cap, const struct slurm_node *self,
				   const struct node_table *table, const struct partitions *partitions);

/*
 * Whether the drains that are older than this node's fill the cap by themselves. A drain that was never confirmed
 * yields to all others, as they may have been confirmed before it was made, in the same second.
 */
bool max_drained_is_past(const struct max_drained *cap, const struct slurm_node *self,
			 const struct node_table *table, bool is_unconfirmed);
