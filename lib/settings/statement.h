/* Splits a shell script or a modulefile into statements, and those into words, without running any of it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "util/file.h"

/* Stands in a word for what only running the script would tell. As a pattern, the word then matches all it may be.
 */
#define UNKNOWN "*"

enum syntax {
	SYNTAX_SHELL,
	SYNTAX_TCL,
	SYNTAX_LUA,
};

/* The variables that a script has set so far. Free `values` when done. */
struct scope {
	char *values; /* an envz vector */
	size_t size;
	const struct scope *outer; /* the script's, for a modulefile; or NULL */
	char *const *environment;
};

/* In Lua, a call is its function's name and arguments, and an assignment is the one word "name=value". */
struct statement {
	char *words; /* an argz vector, with quotes removed and variables filled in */
	size_t size;
	bool starts_line; /* it is not indented, so it is likely in no branch or loop */
	char follows; /* the letter that ended the last one: after ">", its first word is a file that is written */
	bool has_dollar; /* so that "$line" is known from the "*" of a case */
};

/* Replaces a statement, which starts out zeroed, with the next. Returns false at the text's end, and leaves it
 * empty. */
bool statement_next(const char *text, const char **at, enum syntax syntax, const struct scope *scope,
		    struct statement *statement);

/* The word after this one, the first for NULL, or NULL after the last. */
const char *statement_word(const struct statement *statement, const char *word);

/* Whether a word, which may be NULL, is in a list with commas. */
bool statement_word_is(const char *word, const char *words);

/* A variable's value, or NULL. */
const char *statement_lookup(const struct scope *scope, const char *name);

/* A variable that may or may not be changed here is unknown from then on. */
void statement_assign(struct scope *scope, const char *name, const char *value, bool is_certain);

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
