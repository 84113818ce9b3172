/* Nodes and partitions, as the controller has them. */
#pragma once

#include "model/node_comment.h"

enum drained_by {
	BY_NOBODY,
	BY_US,
	BY_ADMIN,
};

struct slurm_node {
	const char *name; /* first, for array_by_name() */
	const char *host; /* several nodes can share one */
	int64_t reason_time;
	enum drained_by drained_by;
	bool busy;	   /* down or being rebooted, so its reason is Slurm's or an admin's business */
	bool powered_down; /* or only planned, as a FUTURE node is */
	bool silent;	   /* it does not answer the controller, so its note may be out of date */
	bool maintenance;  /* in a MAINT reservation */
	bool has_jobs;
	bool is_just_resumed; /* and has yet to register again */
	struct reason ours;   /* if it is BY_US */
	const char *reason;   /* as clean text; empty unless it is drained or busy */

	const char *comment;   /* untrusted */
	struct node_note note; /* empty unless one was read */
	enum note_status note_status;
};

struct node_table {
	struct slurm_node *nodes; /* in natural order */
	size_t count;
	char *text; /* that the nodes point into */
};

#define for_each_node(each, table) for_each_in(each, (table)->nodes, (table)->count)

struct node_names {
	char **names;
	size_t count;
};

/* All zero is a cluster of which nothing is known. */
struct partitions {
	struct node_names *items; /* those that one node is in */
	size_t count;
	struct node_names all; /* the nodes of every partition */
};

/* Returns NULL for a node that Slurm does not show. */
const struct slurm_node *node_table_find(const struct node_table *table, const char *name);

/* Whether Slurm runs no health check on it. */
bool node_table_is_down(const struct slurm_node *node);
