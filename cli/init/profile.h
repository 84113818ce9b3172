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
	const char *name; /* of a single port that is expected by name; or NULL */
	bool excluded;	  /* that port is required, but not for MPI */
};

/* What a port is to the lines that init writes. */
enum part {
	PART_NONE,
	PART_RAIL,     /* counted */
	PART_NAMED,    /* expected by name, since no count takes it in */
	PART_ETHERNET, /* works beside InfiniBand, and is not expected */
	PART_EXCLUDED, /* works, is under Exclude=, and is not expected */
	PART_IWARP,    /* works, and is not expected */
};

enum ipoib_state {
	IPOIB_UNKNOWN,
	IPOIB_DOWN, /* or the port has no interface */
	IPOIB_UP,
};

struct port_profile {
	char name[NAME_SIZE];
	char subnet[SUBNET_SIZE]; /* empty unless it is ACTIVE */
	enum part part;
	enum layer layer;
	int64_t mbps; /* now */
	unsigned mtu;
	enum ipoib_state ipoib;
	bool is_usable; /* a Ports= line would accept it, if it is fast enough */

	/* Set by peers_compare(), where the port differs. */
	unsigned usual_mtu;
	bool has_unusual_ipoib;
	const char *usual_subnet; /* of this rail, if no peer has this port's */
	const char *usual_port;	  /* on which peers have this port's subnet */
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
	struct rails *rails; /* the expected before the others, and then the fastest first */
	unsigned port_count;
	struct port_profile *ports; /* those that have a part, or could take one; in natural order */

	/* Set by node_types_assign(). */
	const struct profile *standard; /* the node whose rails are expected of this one */
	const struct profile *better;	/* a similar node with more, which this one is not held to; or NULL */
};

#define for_each_port_profile(each, node)                                                                          \
	for (struct port_profile * (each) = (node)->ports; (each) < (node)->ports + (node)->port_count; (each)++)

/* Returns -1, with nothing to free, if the object does not describe a node. */
int profile_read(struct profile *profile, struct json_object *record);
void profile_free(struct profile *profile);

/* Orders nodes by the layers, rates and numbers of their expected ports; 0 if the same lines suit both. */
int profile_compare_needs(const struct profile *one, const struct profile *other);

/* Adds up the expected ports that share a line from *at on, and moves past them. The count is 0 at the end. */
struct rails profile_next_need(const struct profile *profile, unsigned *at);

/* Whether its lines say LinkLayer=, which would steer jobs around a layer that it cannot name, such as EFA's. */
bool profile_names_layers(const struct profile *profile);

/* Orders ports that are counted before those that are named; 0 if one can stand for the other. */
int profile_compare_names(const struct rails *one, const struct rails *other);
