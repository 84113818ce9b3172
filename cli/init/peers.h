/* Holds each node's MTUs and subnets to those of its peers. No node can tell alone that they are wrong. */
#pragma once

#include "cli/init/profile.h"

/* Marks the ports that differ, among nodes that get the same lines. Returns -1 if memory ran out. */
int peers_compare(const struct profile *const nodes[], size_t count);
