/*
 * What the MPI libraries' own files set. A variable in the environment overrides those files, so one of ours could
 * silently undo a choice that the site or the user made there.
 */
#pragma once

#include "model/variable.h"
#include "util/error.h"

#define ALL_LIBRARIES (~0U)
#define SETTINGS_FILE_LIMIT (1 << 20)

/* Of one value. Added to ours, it must still fit in a variable, or no program of the job could start. */
#define SETTINGS_VALUE_LIMIT (16 << 10)

/*
 * Reads the files that a job's environment and the working folder lead to, for the libraries whose bits are given.
 * Only the child of job_files_read() may read those. Fails if a file that a library would read is past a limit or
 * gives an error. Either way the caller clears the variables.
 */
int settings_read(char *const environment[], unsigned libraries, struct settings *settings, struct error *error);

/* Likewise for the site's files below a root: "" for this machine, or a container image that is a folder. */
int settings_read_site(const char *root, unsigned libraries, struct settings *settings, struct error *error);

/* Whether NCCL or RCCL would find a network plugin, by the job's library path or by the system's. */
bool settings_find_nccl_plugin(char *const environment[], struct error *error);
