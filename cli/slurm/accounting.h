/*
 * The times for which nodes were drained, from slurmdbd: what `sacctmgr show events` lists. One starts when a
 * draining node's last job ends, and a new one whenever the node's state or reason changes.
 */
#pragma once

#include "cli/slurm/setup.h"

/* slurmdbd keeps 255 bytes of a reason, which may not be all of one of ours. */
#define NODE_EVENT_REASON_SIZE 256

struct node_event {
	char node[NODE_NAME_SIZE];
	char reason[NODE_EVENT_REASON_SIZE];
	int64_t start, end; /* `end` is 0 while it lasts */
};

/* Fills in an array, for the caller to free, of those that had not ended by then. It is by node, then by start. */
int node_events_load(const struct site *site, int64_t since, struct node_event **events, size_t *count,
		     struct error *error);
