/* Looking at files that a job's user has chosen, which may be anything, of any size, or on a dead server. */
#pragma once

#include <argz.h>

#include "util/file.h"

/* The most bytes of a path that a message shows. */
#define SHOWN_PATH 300

#define SCRIPT_LIMIT (4 << 20) /* Slurm's own, by default */

/* Whether a word, which may be NULL, matches a pattern in the extended syntax of ksh. */
bool user_file_is(const char *word, const char *pattern);

/* Whether the word names one of a list of programs, whatever its folder and suffix: "/usr/bin/mpiexec.hydra". */
bool user_file_is_one_of(const char *word, const char *programs);

/* Takes the next path from a list, which may be NULL, and adds the suffix. Returns false at the list's end. */
bool user_file_next(const char **list, const char *separators, const char *suffix, struct path *path);

/*
 * The mode of a regular file, or 0 for anything else. First sets the error to say that the file does not answer:
 * if this call or a read never returns, that is what a waiting parent finds there.
 */
mode_t user_file_mode(const char *path, struct error *error);

/* Whether a regular file starts with a short text, such as "#!". */
bool user_file_starts_with(const char *path, const char *text);

/* Gives the text to free, or NULL. A file that the user may not read is no failure, as the job cannot either. */
int user_file_read(const char *path, size_t limit, char **text, struct error *error);

/* An argz vector. Free `items` when done. */
struct strings {
	char *items;
	size_t size;
};

#define for_each_string(each, strings)                                                                             \
	for (const char *(each) = NULL; ((each) = argz_next((strings)->items, (strings)->size, (each)));)

/* Returns false if the string is there already. */
bool user_file_add_once(struct strings *strings, const char *string);

/* Adds the paths that match a pattern, which may have braces. Sets the error as user_file_mode() does. */
void user_file_match(const char *pattern, struct strings *paths, struct error *error);

bool user_file_is_among(const struct strings *strings, const char *string);
