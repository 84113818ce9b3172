/* Nodes and partitions, as the controller has them. */
#pragma once

#include "model/node_table.h"

/* What job starts pass as `max_age`, so that an array's tasks load the table once. */
#define NODES_SHARED_AGE (20 * SECOND)

/*
 * Replaces what the table holds with every node. With a `max_age`, root's callers on a node share one load for that
 * long. The table must start as all zero, and is to be freed even on failure.
 */
int nodes_load_table(struct node_table *table, int64_t max_age, struct error *error);

/* The same for one node, which costs the controller far less. An unknown node leaves the table empty. */
int nodes_load_one(struct node_table *table, const char *node, struct error *error);

/* Waits until a node whose drain was lifted has registered again, which takes about a second. */
void nodes_wait_for_registration(const char *node, int64_t deadline);

/* Leaves it empty. */
void nodes_free(struct node_table *table);

/* nodes_drain() fails with this if the drain was surely not made. One that timed out may still be carried out. */
#define NODES_REFUSED (-2)

/* These overwrite any reason or Comment, so the node must have been loaded just before. */
int nodes_drain(const char *node, const char *reason, struct error *error);
int nodes_undrain(const char *node, struct error *error);
int nodes_set_comment(const char *node, const char *comment, struct error *error);

/* Loads the node's partitions, which is cheap however large the cluster is. Free the result even on failure. */
int partitions_load(const char *node, struct partitions *partitions, struct error *error);
void partitions_free(struct partitions *partitions);
