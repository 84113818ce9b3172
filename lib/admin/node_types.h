/*
 * Tells a node that has lost something from a node of another kind. The evidence is its name, its cards, its own
 * findings, how much it lacks, and how many nodes lack the same.
 */
#pragma once

#include "admin/inventory.h"

/* Reorders the nodes, and sets each one's `standard` and `better`. */
int node_types_assign(struct inventory *inventory, struct error *error);
