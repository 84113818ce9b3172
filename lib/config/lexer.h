/* Splits a config's text into lines of Key=Value pairs, whatever its spacing, quoting and line ends. */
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
	char *next;    /* to start, set this to a text that lexer_unify() has taken, and zero the rest */
	unsigned line; /* that of the pair or the error last met */
	size_t indent;
	unsigned pair_count;
	struct pair pairs[LEXER_MAX_PAIRS];
};

/*
 * Makes every line end a newline, and the no-break spaces of text copied from a web page plain ones. The text must
 * be terminated, and is overwritten. Returns -1 if it is not text.
 */
int lexer_unify(char *text, size_t length, struct error *error);

/* Reads one line, with its continuations, into `pairs`. After an error it goes on at the next line. */
int lexer_read_line(struct lexer *lexer, struct error *error);
