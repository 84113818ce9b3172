/* What one node's `check --json` says of the ports that it ought to have. */
#pragma once

#include <json-c/json.h>

#include "model/record.h"

/* Ports that are alike. */
struct rails {
	unsigned count;
	bool aside; /* there, but not to be expected: Ethernet beside InfiniBand, or a port of unknown use */
	enum layer layer;
	int64_t mbps;	/* when healthy; 0 if a fault hides it */
	char model[12]; /* empty for a card that is gone */
	char board[LABEL_SIZE];
};

struct profile {
	char name[NODE_NAME_SIZE];
	char family[NODE_NAME_SIZE]; /* its name without the digits */
	char verdict[16];
	char codes[128]; /* of its findings that are more than notes */
	char boards[160], firmware[160];
	bool faulty;	   /* a fault has hidden a port's rate or a card, so `rails` is in part a reconstruction */
	bool blind;	   /* its probe could not tell, so `rails` may be short */
	bool has_ethernet; /* a working port of it, beside the rails */
	unsigned sockets;  /* its judged ports in any state, and its cards that are gone */
	size_t arrival;	   /* its place in the input */
	unsigned rails_count;
	struct rails *rails; /* the expected before the others, and then the fastest first; to be freed */

	/* Set by node_types_assign(). */
	const struct profile *standard; /* the node whose rails are expected of this one */
	const struct profile *better;	/* a similar node with more, which this one is not held to; or NULL */
};

/* Returns -1, with nothing to free, if the object does not describe a node. */
int profile_read(struct profile *profile, struct json_object *record);

/* Orders nodes by the layers, rates and numbers of their expected ports; 0 if the same lines suit both. */
int profile_compare_needs(const struct profile *one, const struct profile *other);

/* Adds up the expected ports of one layer and rate from *at on, and moves past them. The count is 0 at the end. */
struct rails profile_next_need(const struct profile *profile, unsigned *at);
