/*
 * Whether a script will set a rival of one of our lists: by itself, or through the files that it sources and the
 * modules that it loads. Those are read and never run, so every branch of theirs counts. Where the user's own files
 * name one that cannot be worked out, or run a program's output, it is taken to set every rival.
 */
#pragma once

#include "model/script.h"
#include "settings/user_file.h"

enum startup {
	STARTUP_SCRIPT,
	STARTUP_LOGIN,	/* the shell reads the profiles first */
	STARTUP_PROMPT, /* and its user may load any MPI module */
};

/* What a step runs. */
struct invocation {
	const char *line;
	struct strings scripts; /* that the line names */
	enum startup startup;
};

/* For settings/job_files.h to call. While it runs, the error names the file being read. */
void rivals_find(const struct invocation *invocation, char *const environment[], struct script *script,
		 struct error *error);

/* Searches one more text, for the files that take part in a search. */
struct source;
void rivals_read_text(const struct source *source, const char *text);
