/* Which node of a subnet is which node of its file, though adapters and switches get replaced and renamed. */
#pragma once

#include "cli/fabric/subnet.h"
#include "util/error.h"

/* Sets `match` on the nodes of both. Fails if they have no node in common. */
int match_subnets(struct subnet *expected, struct subnet *present, struct error *error);

/* The same port in the other subnet, or NULL. */
const struct subnet_port *match_port(const struct subnet_port *port);

/* What the same port leads to in the other subnet, or NULL. */
const struct subnet_port *match_peer(const struct subnet_port *port);
