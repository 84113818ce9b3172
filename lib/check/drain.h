/* Carries out the drain policy for this node. */
#pragma once

#include "check/node.h"
#include "policy/drain.h"

/*
 * Drains or undrains the node as its last check calls for; an admin's resume makes it check again. Fails if the
 * controller did, and *drain_result is then DRAIN_NOT_TRIED.
 */
int tend_node(struct duty *duty, bool by_health, enum drain_result *drain_result, struct error *error);
