/* Where the job's nodes disagree with each other. The commonest value is taken to be the right one. Pure. */
#pragma once

#include "cli/pingpong/findings.h"

/* The testbed must have been weighed since its last trial. */
void mismatch_judge(const struct testbed *testbed, struct findings *findings);
