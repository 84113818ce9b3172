/* Which nodes each partition has. The answer is small, however large the cluster is. */
#pragma once

#include <stddef.h>

#include "util/error.h"

struct node_names {
	char **names;
	size_t count;
};

struct partitions {
	struct node_names *items; /* each in Slurm's order */
	size_t count;
};

/* Gives the partitions that the node is in, the largest first. The result is to be freed even on failure. */
int partitions_load(const char *node, struct partitions *partitions, struct error *error);
void partitions_free(struct partitions *partitions);
