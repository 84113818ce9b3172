/* --drain: takes out the nodes that a ping-pong has proven bad, and gives back those that it has proven mended. */
#pragma once

#include "cli/pingpong/pingpong.h"
#include "drain/drainer.h"

/* Applies the drain rule to what traffic has shown of a node, and says in a few words what became of the node. */
enum drain_outcome pingpong_apply(const struct pingpong *pingpong, const struct drain_test *test,
				  struct node_table *table, char action[MESSAGE_SIZE]);

/*
 * Writes what became of each node into its findings. `job` is the one that the test ran in, or 0. The
 * controller must be connected.
 */
void pingpong_drain(struct pingpong *pingpong, const struct config_file *config_file, uint32_t job);
