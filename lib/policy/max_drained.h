/*
 * MaxDrained. Nodes have no lock in common, so each drains itself, counts, and undoes its drain unless it has seen
 * a count within MaxDrained. Whichever node sees that last has counted all that stay, so they cannot be too many.
 */
#pragma once

#include "policy/drain.h"

enum max_drained_ruling {
	MAX_DRAINED_KEEP,
	MAX_DRAINED_WAIT, /* too many, but it is for later ones to give way */
	MAX_DRAINED_UNDO,
};

/* Our drains among the nodes that a max_drained holds for, other than this node's and those for 1X SDR. */
struct drain_count {
	unsigned nodes;				/* all that max_drained_counts(), drained or not */
	unsigned others;			/* drains */
	unsigned ahead;				/* those of them that are older, or as old and first by name */
	enum max_drained_ruling for_partitions; /* the strictest among this node's */
};

/* The other nodes of one of this node's partitions. */
struct partition_count {
	unsigned others; /* all that max_drained_counts() */
	unsigned in_service;
	unsigned behind; /* drains of ours with a later claim than this node's */
};

/* Whether a node is one of those that a share is taken of. */
bool max_drained_counts(const struct node_state *node);

unsigned max_drained_limit(const struct max_drained *max_drained, const struct drain_count *drains);

/* Before a drain, only MAX_DRAINED_KEEP lets it be made. */
enum max_drained_ruling max_drained_rule(const struct max_drained *max_drained, const struct drain_count *drains);

/* By default a partition of several nodes keeps one in service. */
enum max_drained_ruling max_drained_rule_partition(const struct partition_count *count);
