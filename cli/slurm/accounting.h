/* Questions to slurmdbd, about this cluster. */
#pragma once

#include "cli/slurm/setup.h"

/* One question. Slurm's lists are passed as plain pointers, since their type has had two names. */
struct accounting_call {
	void *connection;
	void *clusters; /* for the question's `cluster_list` */
};

/* On failure there is nothing to close. */
int accounting_call_open(struct accounting_call *call, const struct site *site, struct error *error);

/* Follows the question at once, and fails if its answer is NULL. `subject` is PrivateData's word for it. */
int accounting_call_close(struct accounting_call *call, const void *answer, const char *subject,
			  struct error *error);

/* slurmdbd keeps 255 bytes of a reason, which may not be all of one of ours. */
#define NODE_EVENT_REASON_SIZE 256

/*
 * A time for which a node was drained, as `sacctmgr show events` lists it. One starts when a
 * draining node's last job ends, and a new one whenever the node's state or reason changes.
 */
struct node_event {
	char node[NODE_NAME_SIZE];
	char reason[NODE_EVENT_REASON_SIZE];
	int64_t start, end; /* `end` is 0 while it lasts */
};

/* Fills in an array, for the caller to free, of those that had not ended by then. It is by node, then by start. */
int node_events_load(const struct site *site, int64_t since, struct node_event **events, size_t *count,
		     struct error *error);
