/*
 * The pairs of a round stream in turns, so that a node's own ports do not slow each other. In the ring, ports
 * that share a PCIe link take turns. Later rounds decide who is blamed, and there all of a node's ports do, since
 * not all that they share can be seen. Pure.
 */
#pragma once

#include "cli/pingpong/testbed.h"

/* Sets `turn` in the trials of a round that has been planned, and returns the last. */
unsigned turns_assign(struct testbed *testbed, unsigned round);
