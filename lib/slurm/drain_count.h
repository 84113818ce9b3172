/* Counts our drains in the controller's node table, for MaxDrained. */
#pragma once

#include "policy/max_drained.h"
#include "slurm/node_notes.h"
#include "slurm/partitions.h"

bool drain_count_covers(const struct max_drained *max_drained, const struct noted_node *node);

/* `partitions` are those of the node that must keep another in service, or NULL. */
struct drain_count drain_count_take(const struct node_notes *table, const struct noted_node *self,
				    const struct max_drained *max_drained, const struct partitions *partitions);
