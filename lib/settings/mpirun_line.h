/* Follows mpirun's command line to the settings, files of settings and wrappers that it names. */
#pragma once

#include "settings/search.h"

#define MPIRUN_FILE_OPTIONS "-tune,--tune,-am,--am,-app,--app,mca_base_param_files,mca_param_files"

/* `launcher` is the word of the statement that names it. */
void mpirun_line_read(const struct source *source, const struct statement *statement, const char *launcher);
