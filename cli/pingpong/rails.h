/* Which port of one node goes with which of another: by subnet where that tells them apart, else by order. Pure. */
#pragma once

#include "cli/pingpong/testbed.h"

/* Puts every port on a rail, and fills in the testbed's lists. Returns -1 for lack of memory. */
int rails_assign(struct testbed *testbed);
