/* The nodes of a cluster, from the output of `check --json` as srun, pdsh or cat deliver it. */
#pragma once

#include <stdio.h>

#include "cli/init/profile.h"
#include "cli/view/node_list.h"
#include "util/error.h"

#define INVENTORY_MAX_MIB 256
#define INVENTORY_MAX_NODES NODE_LIST_MAX_NAMES

struct inventory {
	struct profile *nodes; /* each name once */
	size_t count, room;
	size_t damaged; /* records that could not be read, and are left out */
};

/*
 * The text must be terminated. Whatever is not a record is passed over. The inventory
 * is to be freed even on failure.
 */
int inventory_read(struct inventory *inventory, const char *text, size_t length, struct error *error);
void inventory_free(struct inventory *inventory);

/* Reorders the nodes, and sets each one's `standard` and `better`. */
int node_types_assign(struct inventory *inventory, struct error *error);

/*
 * Prints config lines for an inventory that node_types_assign() has been through, with the odd nodes named in
 * comments.
 */
int init_config_print(const struct inventory *inventory, FILE *out, struct error *error);
