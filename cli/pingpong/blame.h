/* From trials to findings: a port if the fault is proven to be its own, else the pair or the groups. Pure. */
#pragma once

#include "cli/pingpong/findings.h"

/* The testbed must have been weighed since its last trial. */
void blame_judge(const struct testbed *testbed, struct findings *findings);
