/* Carries out the drain policy for this node. */
#pragma once

#include "check/duty.h"
#include "policy/drain.h"

/*
 * Drains or undrains the node as its last check calls for; an admin's resume makes it check again. Fails if the
 * controller did, and *fate is then FATE_UNTOUCHED.
 */
int tend_node(struct duty *duty, bool by_health, enum fate *fate, struct error *error);
