/*
 * What the MPI libraries' own files set. A variable in the environment overrides those files, so one of ours could
 * silently undo a choice that the site or the user made there.
 */
#pragma once

#include "model/variable.h"

/*
 * Reads the files of the libraries whose bits are given. With no environment those are the site's. With a job's,
 * they are the ones that it and the working folder lead to, so call that with the user's rights only. The caller
 * clears the variables.
 */
void settings_read(char *const environment[], unsigned libraries, struct settings *settings);
