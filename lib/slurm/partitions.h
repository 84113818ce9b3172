/* Which nodes each partition has. The answer is small, however large the cluster is. */
#pragma once

#include "model/node_table.h"
#include "util/error.h"

/* Gives the partitions that the node is in. The result is to be freed even on failure. */
int partitions_load(const char *node, struct partitions *partitions, struct error *error);
void partitions_free(struct partitions *partitions);
