/* What init knows of each node. input.c and node.c read it, kinds.c picks its lines, and proposal.c prints them. */
#pragma once

#include <json-c/json.h>
#include <stdio.h>

#include "model/record.h"

/* What a port is to the lines, in their order. The last three work, but only the admin knows what for. */
enum part {
	PART_COUNTED,
	PART_NAMED,
	PART_STORAGE,
	PART_ETHERNET,
	PART_EXCLUDED,
	PART_IWARP
};

/* What ports are compared by. TRAIT_PLACE is a rail's number in its link layer, or any other port's name. */
enum trait {
	TRAIT_PLACE,
	TRAIT_BOARD,
	TRAIT_FIRMWARE,
	TRAIT_MTU,
	TRAIT_IPOIB,
	TRAIT_PKEYS,
	TRAIT_SUBNET,
	TRAIT_COUNT
};

struct init_port {
	char name[NAME_SIZE], model[12];
	char traits[TRAIT_COUNT][LABEL_SIZE]; /* each is empty if it is not known */
	enum part part;
	enum layer layer; /* LAYER_UNREAD for a card that is gone or does not answer, and so could be any */
	int64_t mbps;	  /* when it is sound; 0 if a fault hides that */
	int64_t mbps_now;
	bool is_faulty;
	bool is_usable; /* a Ports= line would accept it, if it is fast enough */
};

static inline bool init_port_works(const struct init_port *port)
{
	return !port->is_faulty || port->is_usable;
}

struct init_node {
	char name[NODE_NAME_SIZE];
	char family[NODE_NAME_SIZE]; /* its name without the digits */
	char verdict[16], codes[128];
	bool is_unchecked;
	struct init_port *ports; /* in the order of its lines, with the expected ones first */
	size_t port_count, expected;
	char *lines;	   /* the keys that expect those ports, each line with its newline */
	char summary[256]; /* "8 InfiniBand ports at 400 Gb/s" */

	const struct init_node *standard; /* whose lines it gets: its own, or a peer's */
	const struct init_node *better;	  /* a peer with more, whose lines it does not get; or NULL */
	bool will_fail;
	char remark[512];     /* the one that is being printed */
	const char *odd_port; /* the name of the port that it is on */
};

struct node_set {
	struct init_node **nodes;
	size_t count;
};

/* Reads terminated text, and counts the records that it leaves out. Free the nodes even on failure. */
int init_input_read(const char *text, size_t length, struct node_set *all, size_t *damaged, struct error *error);

/* Returns NULL if the record does not describe one node. */
struct init_node *init_node_read(struct json_object *record);
void init_node_free(struct init_node *node);

/* Whether two ports have the same model of card, board and link layer. */
bool init_same_card(const struct init_port *one, const struct init_port *other);

/* Sets each node's `standard`, `better` and `will_fail`. */
int init_kinds_assign(struct node_set all, struct error *error);

/* Gives a remark to each node that differs from most of the group in a trait. */
void init_differences_remark(struct node_set group, enum trait trait);

void init_proposal_print(struct node_set all, FILE *out);
