/*
 * The one way to read what a job's user has chosen: the libraries' files and the step's scripts. On a dead file
 * server any of those reads may never return, so a child does them all, and is abandoned at a deadline. It first
 * gives up root for good, and nothing that it returns is trusted.
 */
#pragma once

#include "model/variable.h"
#include "settings/script_file.h"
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

/* Call it with the user's rights. If it fails, `files` is empty and the error is clean text. */
int job_files_read(const struct job_files_request *request, struct job_files *files, struct error *error);

void job_files_clear(struct job_files *files);
