/* The node record: all that the plugin needs to know of a node, with the config already applied. */
#pragma once

#include "model/reason.h"
#include "model/variable.h"

/* No library takes more ports than this. */
#define MAX_ROCE_PORTS 64

/* The entries of a GID table that the record tells apart: the bits of a stored number. */
#define RECORD_GIDS 63

struct roce_port {
	char name[NAME_SIZE];
	int64_t empty_gids; /* a bit for each entry that is known to have no address */
};

struct record {
	struct moment taken;
	char node[NODE_NAME_SIZE];
	enum severity severity;
	bool usable;		    /* it has a port for MPI */
	bool is_cut_off;	    /* it has lost its fabric: see rules_lost_fabric() */
	bool single_node_only;	    /* we drained it for 1X SDR, so it takes no more multi-node steps */
	bool true_scale;	    /* its transport is PSM */
	char summary[SUMMARY_SIZE]; /* the worst finding, unless the node is ok */
	char renamed[NAME_SIZE];    /* a PSM device that Open MPI will not find by its name */
	struct variables variables; /* ours, and any GID index that the site's files give */
	unsigned roce_count;
	struct roce_port roce[MAX_ROCE_PORTS]; /* those that are ACTIVE */
};

/* Whether a strict job may run there. */
bool record_suits_strict(const struct record *record);

/* What is wrong with the node, in words for a user. */
const char *record_complaint(const struct record *record);

/* Frees what it holds, and leaves it as that of a node of which nothing is known. */
void record_clear(struct record *record);
