/* Splits a shell script or a modulefile into statements, and those into words, without running any of it. */
#pragma once

#include "settings/user_file.h"

/* Stands in a word for a part that only running the script would tell. As a glob, it matches any such part. */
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
	const struct scope *outer; /* that of the file which runs or loads this one, or NULL */
	char *const *environment;
};

/* In Lua, a call is its function's name and arguments, and an assignment is the one word "name=value". */
struct statement {
	struct strings words; /* with quotes removed and variables filled in */
	struct strings inner; /* the commands whose output stands in those words */
	bool starts_line;     /* it is not indented, so it is likely in no branch or loop */
	bool takes_input;     /* from a file, a command or a string, and not from a here-document */
	char follows;	      /* the letter that ended the last statement, such as ">" before a file's name */
	char starts_with;     /* its first letter as written, before anything is filled in */
};

/* Replaces a statement, which starts out zeroed, with the next one. Returns false at the text's end. */
bool statement_next(const char *text, const char **at, enum syntax syntax, const struct scope *scope,
		    struct statement *statement);

void statement_clear(struct statement *statement);

/* The word after this one, the first for NULL, or NULL after the last. */
const char *statement_word(const struct statement *statement, const char *word);

/* Sets a variable. If the assignment may not run, and would change the value, the value becomes UNKNOWN. */
void statement_assign(struct scope *scope, const char *name, const char *value, bool is_certain);

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
