/* Who is tried with whom. A port has one partner in a round, and there are at most MAX_ROUNDS rounds. Pure. */
#pragma once

#include "cli/pingpong/testbed.h"

/* How many rounds the ring takes. */
unsigned pairing_ring_rounds(const struct testbed *testbed);

/*
 * Sets the partners in trials[round], from the trials of the rounds before. Returns the number of pairs, or -1 for
 * lack of memory. A round with no pairs may be followed by one that has some.
 */
int pairing_plan(struct testbed *testbed, unsigned round);
