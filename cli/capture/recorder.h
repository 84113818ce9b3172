/* Notes all that the probe looks at: each file with its bytes or its error, and the links that lead to it. */
#pragma once

#include "cli/capture/journal.h"

/* From now on the calls of probe/sysfs.h also write to the journal. `root` is the probe's, or NULL. */
int recorder_start(struct journal *journal, const char *root, struct error *error);
void recorder_stop(void);
