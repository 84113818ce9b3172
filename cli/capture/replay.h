/* Judging an unpacked capture as its node was judged. */
#pragma once

#include "check/check.h"

/*
 * If the folder is a capture, makes reads in it fail and hang from now on as they did on the node, and returns 1.
 * Returns 0 for any other tree, and -1 for a capture that is damaged.
 */
int replay_open(const char *folder, struct error *error);

/* Gives a check the open capture's node name, config and history, where it has none. Without one, does nothing. */
void replay_fill_options(struct check_options *options);
