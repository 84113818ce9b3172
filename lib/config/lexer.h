/* Splits a config's text into lines of Key=Value pairs. All the ways of typing the same thing end here. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "util/error.h"

#define LEXER_MAX_PAIRS 32

struct pair {
	char *key, *value;
	unsigned line;
};

struct lexer {
	char *next;
	unsigned line; /* that of the pair or the error last met */
	unsigned pair_count;
	struct pair pairs[LEXER_MAX_PAIRS];
};

/*
 * Makes every line end a newline, and the no-break spaces of text copied from a web page plain ones. The text must
 * be terminated, and is overwritten. Returns -1 if it is not text.
 */
int lexer_unify(char *text, size_t length, struct error *error);

/* Does that first. */
int lexer_start(struct lexer *lexer, char *text, size_t length, struct error *error);

bool lexer_at_end(const struct lexer *lexer);

/* Reads one line, with its continuations, into `pairs`. After an error it goes on at the next line. */
int lexer_read_line(struct lexer *lexer, struct error *error);
