/* Looking at files that a job's user has chosen, which may be anything, of any size, or on a dead server. */
#pragma once

#include "util/file.h"

/* So much of a path goes into a message. */
#define SHOWN_PATH 300

/* Takes the next path from a list, which may be NULL, and adds the suffix. Returns false at the list's end. */
bool user_file_next(const char **list, const char *separators, const char *suffix, struct path *path);

/*
 * The mode of a regular file, or 0 for anything else. First sets the error to say that the file does not answer:
 * if this call or a read never returns, that is what a waiting parent finds there.
 */
mode_t user_file_mode(const char *path, struct error *error);

/* Gives the text to free, or NULL. A file that the user may not read is no failure, as the job cannot either. */
int user_file_read(const char *path, size_t limit, char **text, struct error *error);
