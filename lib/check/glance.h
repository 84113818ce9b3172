/* The whole prolog for nearly every job: a node that was sound is sound still, so there is nobody to call. */
#pragma once

#include <stdbool.h>

#include "check/arrival.h"

/*
 * Checks the node as admit_job() would, and returns whether that left nothing to do or to say. If not, admit_job()
 * must follow. `node` may be NULL.
 */
bool glance_admits(const char *node, const struct arrival *arrival);
