/*
 * The one way to read what a job's user has chosen: the libraries' files and the step's scripts. On a dead file
 * server any of those reads may never return, so a child does them all, and is abandoned at a deadline. It first
 * gives up root for good, and nothing that it returns is trusted.
 */
#pragma once

#include "settings/search.h"
#include "settings/settings.h"
#include "util/clock.h"

#define JOB_FILES_TIME_LIMIT (5 * SECOND)

struct job_files_request {
	char *const *environment;
	unsigned libraries; /* a bit for each whose files matter */
	bool finds_nccl_plugin;
	struct command_line line; /* empty unless its scripts matter */
};

struct job_files {
	struct settings site, user;
	struct script script;
};

/*
 * What the child hands back, in shared memory. A user's files may have taken the child over, so this holds no
 * pointer, and any bytes at all make a valid one.
 */
struct answer {
	unsigned char succeeded;
	struct error error; /* until it has succeeded, what the child is waiting for */
	unsigned char script[sizeof(struct script)];
	struct settings_answer {
		unsigned char is_set[VAR_COUNT], final[VAR_COUNT], has_conflict[VAR_COUNT], has_nccl_plugin;
		char values[VAR_COUNT][SETTINGS_VALUE_LIMIT];
	} site, user;
};

/* Fills empty `files`, and gives the error as clean text. The answer may still be being written to. */
void job_files_take_answer(const struct answer *answer, struct job_files *files, struct error *error);

/*
 * Call it with the user's rights. If it fails, `files` is empty. If it succeeds, the error names the first command
 * that could not be followed, or is empty. Either way it is clean text.
 */
int job_files_read(const struct job_files_request *request, struct job_files *files, struct error *error);

void job_files_clear(struct job_files *files);
