/*
 * Searches what a step will run for settings that conflict with our lists. Nothing is run, so every branch counts.
 *
 * The rule: read each file that the step brings in, and if a command could bring in code that cannot be read now,
 * take that code to set everything. Such a command is a "doubt". So a script that is not understood costs its job
 * some steering and never its run, and no further syntax needs to be taught here.
 */
#pragma once

#include "settings/script_file.h"

/*
 * Only for the child of job_files_read(). While it runs, the error names the file being read. Fails if a script
 * that the line itself names is past the limit, or cannot be read. Otherwise the error ends as the first doubt, or
 * as empty text.
 */
int search_step(struct command_line line, char *const environment[], struct script *script, struct error *error);
