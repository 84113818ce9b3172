/*
 * What the child that reads a user's files hands back. Those files may have taken the child over, so it holds no
 * pointer, and any bytes at all make a valid one.
 */
#pragma once

#include "settings/job_files.h"
#include "settings/settings.h"

struct settings_answer {
	unsigned char is_set[VAR_COUNT], final[VAR_COUNT], has_conflict[VAR_COUNT], has_nccl_plugin;
	char values[VAR_COUNT][SETTINGS_VALUE_LIMIT];
};

struct answer {
	unsigned char succeeded;
	struct error error; /* until then, what the child is waiting for */
	unsigned char script[sizeof(struct script)];
	struct settings_answer site, user;
};

/* Fills a zeroed answer, and marks it as succeeded. */
void answer_write(struct answer *answer, const struct job_files *files);

/* Fills empty `files`, even from an answer that is still being written to. */
void answer_read(const struct answer *answer, struct job_files *files);

/* Gives the answer's error as clean text. */
void answer_read_error(const struct answer *answer, struct error *error);
