/* Which parts of a capture identify the node, and are replaced. */
#pragma once

#include "cli/capture/tree.h"

#define CAPTURED_NODE "captured-node"

/*
 * Adds to `clean` each entry of a settled tree, with stand-ins in its path and in its bytes. Overwrites the tree's.
 */
void scrub_tree(struct tree *tree, struct tree *clean);
