/* A command's one folder under TMPDIR, which is removed however the command ends. */
#pragma once

#include "util/error.h"

/* Returns the folder's path, which has no link in it, or NULL. It takes over the signals that end a command. */
const char *scratch_make(struct error *error);

/* Does nothing if there is no folder. */
void scratch_remove(void);
