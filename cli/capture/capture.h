/*
 * A capture is what one check of a node read, with stand-ins for all that identifies the node:
 *
 *   sys/, dev/        the files, folders and links that the probe looked at; one that gave no bytes holds a mark
 *   ib-check.conf     the lines of the config that hold for the node
 *   state/history     as it was before the check
 *   ib-check.capture  the manifest
 */
#pragma once

#include "check/check.h"
#include "cli/capture/tree.h"

/*
 * Runs an open check so that it saves nothing, and fills an empty tree, which is to be freed even on failure.
 * Sets *steady to false if the node changed under each of several tries, so that the capture may be judged
 * otherwise.
 */
int capture_take(struct check *check, struct tree *tree, bool *steady, struct error *error);
