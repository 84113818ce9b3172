/* The one way in which a node is drained: by its own check, by a sweep or by a ping-pong. */
#pragma once

#include "slurm/node_notes.h"

enum drain_outcome {
	DRAIN_MADE,
	DRAIN_ALREADY_OURS,
	DRAIN_ALREADY_ADMINS,
	DRAIN_NODE_BUSY,
	DRAIN_UNDER_MAINTENANCE,
	DRAIN_ONLY_OBSERVING,
	DRAIN_PAST_MAX,
	DRAIN_LAST_OF_PARTITION,
};

struct drain_request {
	const char *node;
	const char *reason;
	const struct config *config; /* that node's, for Action= and MaxDrained= */
	bool endangers_fabric;	     /* so MaxDrained= does not hold */
};

/*
 * Drains the node if nothing stands against it. `state` is the node as the caller has just loaded it, and `table`
 * is empty or recent; both are kept up to date, and the caller frees the table. Returns the
 * outcome, or -1, after which the node may or may not be drained.
 */
int drainer_drain(const struct drain_request *request, struct node_state *state, struct node_notes *table,
		  struct error *error);

/* Why a node was not drained, as it follows "as". */
const char *drainer_why_not(enum drain_outcome outcome);

/*
 * Loads the node's state and drains it. Returns NULL if it did, and else why not, which may be the error's text.
 * One table serves all the hosts of a run, so that those past MaxDrained cost the controller little.
 */
const char *drainer_drain_host(const struct drain_request *request, struct node_notes *table, struct error *error);
