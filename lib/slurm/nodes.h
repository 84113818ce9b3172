/* Nodes, as the controller has them. */
#pragma once

#include <stddef.h>
#include <time.h>

#include "model/record.h"
#include "policy/drain.h"
#include "util/error.h"

struct node_info;

void nodes_read_state(const struct node_info *info, struct node_state *node_state);

int nodes_load_state(const char *node, struct node_state *node_state, struct error *error);

/* This overwrites any reason, so the node's state must have been loaded just before. */
int nodes_drain(const char *node, const char *reason, struct error *error);
int nodes_undrain(const char *node, struct error *error);

struct drain {
	char node[NODE_NAME_SIZE];
	struct reason reason;
	time_t since;
	bool has_jobs; /* it is still draining */
};

/* Fills in an array for the caller to free. */
int nodes_list_drains(struct drain **drains, size_t *count, struct error *error);
