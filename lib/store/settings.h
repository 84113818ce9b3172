/*
 * What the MPI libraries' own files set. A variable in the environment overrides those files, so one of ours could
 * silently undo a choice that the site or the user made there.
 */
#pragma once

#include "model/variable.h"

/*
 * With no environment the site's files are read. With a job's, the files that it and the working folder lead to
 * are, so call that with the user's rights only.
 */
struct setting settings_find(char *const environment[], enum library library, const char *name);
