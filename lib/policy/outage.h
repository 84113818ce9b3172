/*
 * How nodes take turns at the controller's node table, whose cost grows with the cluster, when many fail at once.
 *
 * Before it loads the table, a node asks about others, picked at random, for about as much as the table would cost.
 * Unless two of them want the table too, it goes ahead. So a lone fault never waits, and in the worst case a
 * few hundred nodes go ahead, whatever the cluster's size. Otherwise it waits, the longer the more seem to fail.
 */
#pragma once

#include "policy/drain.h"

/* Ends with an answer in the drain's turn. */
enum drain_step outage_take_turn(struct drain *drain);

/* Sets the wait after a look at the table that did not drain the node. */
void outage_after_look(struct drain *drain);
