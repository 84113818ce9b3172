/* Follows mpirun's command line to the settings, files of settings and wrappers that it names. */
#pragma once

#include "settings/search.h"

/* `launcher` is the word of the statement that names it. */
void mpirun_line_read(const struct source *source, const struct statement *statement, const char *launcher);
