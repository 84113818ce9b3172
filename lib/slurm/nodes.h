/* Nodes, as the controller has them. */
#pragma once

#include "policy/cap.h"
#include "policy/drain.h"

int nodes_claim(const char *node, struct claim *claim, struct error *error);

/* Counts our drains under a cap, and gives the node's own claim as of the same instant. */
int nodes_census(const char *node, const struct cap *cap, struct census *census, struct claim *claim,
		 struct error *error);

/* This overwrites any reason, so the node's claim must have been loaded just before. */
int nodes_drain(const char *node, const char *reason, struct error *error);
int nodes_undrain(const char *node, struct error *error);

/*
 * Drains a node that nobody holds, unless that would pass the cap; a NULL cap exempts it. On failure the node may
 * or may not be drained. *ours says whether the drain is this call's.
 */
int nodes_drain_within(const char *node, const char *reason, const struct cap *cap, enum fate *fate, bool *ours,
		       struct error *error);
