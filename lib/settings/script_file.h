/* Guesses what a step will do, from its command line and the scripts that this names. */
#pragma once

#include "model/script.h"
#include "util/error.h"

#define SCRIPT_LIMIT (4 << 20) /* Slurm's own, by default */

struct command_line {
	int count;
	char **words;
};

/* Whether the word names one of a list of programs, whatever its folder and suffix: "/usr/bin/mpiexec.hydra". */
bool script_file_is_one_of(const char *word, const char *programs);

/* Whether it starts a shell for somebody to type at, as "bash -l" does. */
bool script_file_is_prompt(struct command_line line);

/* For settings/job_files.h to call. Fails if a script is past the limit or gives an error. */
int script_file_read(struct command_line line, char *const environment[], bool finds_rivals, struct script *script,
		     struct error *error);
