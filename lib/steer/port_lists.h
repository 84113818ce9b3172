/* The lists that keep each library off a node's bad ports. */
#pragma once

#include "steer/node.h"

/* A list that would be empty, misread, or short of a device that jobs should keep is not set. */
void port_lists_set(const struct steer_node *node, struct variables *variables);
