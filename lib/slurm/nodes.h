/* Nodes, as the controller has them. */
#pragma once

#include "policy/drain.h"
#include "policy/max_drained.h"

int nodes_load_state(const char *node, struct node_state *node_state, struct error *error);

/* Counts our drains under a max_drained, and gives the node's own node_state as of the same instant. */
int nodes_count_drains(const char *node, const struct max_drained *max_drained, struct drain_count *drains,
		       struct node_state *node_state, struct error *error);

/* This overwrites any reason, so the node's node_state must have been loaded just before. */
int nodes_drain(const char *node, const char *reason, struct error *error);
int nodes_undrain(const char *node, struct error *error);

/*
 * Drains a node that nobody holds, unless that would pass MaxDrained; a NULL max_drained exempts it. On failure the
 * node may or may not be drained. *ours says whether the drain is this call's.
 */
int nodes_drain_within(const char *node, const char *reason, const struct max_drained *max_drained,
		       enum drain_result *drain_result, bool *ours, struct error *error);
