/* What one sweep saw of a subnet, with no judgement. It lies in shared memory, where a child can fill it in. */
#pragma once

#include <stdio.h>

#include "probe/decode.h"

#define SUBNET_MAX_NODES 65536 /* a subnet has 49,151 LIDs */
#define SUBNET_MAX_PORTS 524288
#define SUBNET_BUCKET_BITS 16

struct subnet_port {
	struct subnet_node *node;
	unsigned number;
	uint64_t guid;
	struct port_info info;	  /* STATE_UNREAD if it did not answer, or is on another subnet */
	struct subnet_port *peer; /* NULL if there is no link, or nothing usable answered across it */
	bool leads_to_twin;	  /* what answered has the GUID and the port number of another */
	bool has_counters;
	int64_t counters[COUNTER_COUNT];
};

struct subnet_node {
	struct node_info info;
	bool has_enhanced_port_0;
	char description[DESCRIPTION_SIZE + 1]; /* as it came, with any bytes */
	char name[LABEL_SIZE];

	/* An adapter describes itself as "HOST DEVICE". Each is empty unless that word looks like a name. */
	char host[LABEL_SIZE], device[LABEL_SIZE];

	struct subnet_port *ports;	      /* by number, from 0 */
	const struct subnet_port *reached_by; /* the last hop of the way to it; NULL for our own node */
	struct subnet_node *sibling;	      /* a ring of the adapters that name the same host */
	struct subnet_node *match;	      /* the same node in the file, or in the sweep; see cabling.c */
	struct subnet_node *next_in_bucket;
};

struct subnet {
	int64_t taken;
	struct error trouble; /* why the sweep failed; if it is not empty, the rest means nothing */
	char local_port[NAME_SIZE];
	enum test_result sm;
	unsigned sm_lid;
	unsigned host_count; /* an adapter that names no host counts as one */
	unsigned node_count, port_count;
	struct subnet_node *buckets[1 << SUBNET_BUCKET_BITS];
	struct subnet_node nodes[SUBNET_MAX_NODES]; /* our own first, then outwards */
	struct subnet_port ports[SUBNET_MAX_PORTS];
};

/* An empty subnet. Only what gets filled takes up memory. */
struct subnet *subnet_new(void);
void subnet_free(struct subnet *subnet);

/* Returns NULL, with the trouble set, if there is no room. */
struct subnet_node *subnet_add(struct subnet *subnet, struct node_info info, const struct subnet_port *reached_by);
struct subnet_node *subnet_find(const struct subnet *subnet, uint64_t guid);

/* Names a node after its description. Until then its name is its GUID. */
void subnet_describe(struct subnet_node *node, const uint8_t *description);

/* Joins siblings and counts hosts, once all nodes have their names. */
void subnet_group_hosts(struct subnet *subnet);

/* Whether an adapter's host is known by its name. "localhost" and an image's fixed text tell no host apart. */
bool subnet_names_its_host(const struct subnet_node *node);

static inline bool subnet_is_switch(const struct subnet_node *node)
{
	return node->info.kind == NODE_SWITCH;
}

struct end_name {
	char text[LABEL_SIZE + 16];
};

/* "n1 mlx5_0:1", "spine-01 port 7", or "?" for NULL. */
struct end_name subnet_name_end(const struct subnet_port *port);

/* A node's port, or NULL if it has none of that number or is NULL itself. */
const struct subnet_port *subnet_port_of(const struct subnet_node *node, unsigned number);

/* The same port in another sweep, or NULL. Either argument may be NULL. */
const struct subnet_port *subnet_counterpart(const struct subnet *other, const struct subnet_port *port);

/* How far a port's counter has risen since another sweep; 0 unless both have read it. */
int64_t subnet_rise(const struct subnet *before, const struct subnet_port *port, enum counter counter);

/* Whether a link is told from this end: each is from exactly one, and from a switch's if it has one. */
bool subnet_stands_for_link(const struct subnet_port *port);

struct discover_start {
	char device[NAME_SIZE]; /* empty for libibumad's choice */
	unsigned port;		/* 0 for its choice among the device's */
	bool is_a_guess;	/* if libibumad does not know the device, it may choose another */
};

/* Walks a subnet by directed routes, which need no subnet manager. Fills an empty subnet, or sets its trouble. */
void discover_subnet(const struct discover_start *start, struct subnet *subnet);

/* Writes the subnet in the text format of ibnetdiscover. */
void topology_write(const struct subnet *subnet, FILE *out);

/* Fills an empty subnet with the nodes and links of such a file, but no states. Fails as `FILE:LINE: cause`. */
int topology_read(struct subnet *subnet, const char *path, struct error *error);

/* The same for a terminated text, which is overwritten. */
int topology_parse(struct subnet *subnet, const char *path, char *text, size_t length, struct error *error);
