/* Follows the commands of Lmod and Environment Modules to the files that they load. */
#pragma once

#include "settings/search.h"

/* Returns false if the word of the statement starts no such command. */
bool module_command_read(const struct source *source, const struct statement *statement, const char *word);

/* The name may be a pattern. */
void module_command_load(const struct source *source, const char *name);

/* Adds to MODULEPATH. */
void module_command_use(struct search *search, const char *folders);
