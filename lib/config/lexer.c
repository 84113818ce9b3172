#include "config/lexer.h"

#include <string.h>

#include "util/text.h"

#define BLANKS " \t\f"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

/* Stands for a line end that a backslash took away: it is a blank, but lines are still counted by it. */
#define JOINT '\v'
#define JOINTS "\v"
#define SPACES BLANKS JOINTS

int lexer_unify(char *text, size_t length, struct error *error)
{
	const char *from = text;

	if (strlen(text) != length)
		return error_set(error, "the file has NUL bytes, as UTF-16 does; save it as UTF-8");
	while (*from) {
		size_t plain = strcspn(from, BYTE_ORDER_MARK NO_BREAK_SPACE JOINTS "\r");

		if (plain > 0) {
			text = (char *)memmove(text, from, plain) + plain;
			from += plain;
		} else if (text_after(from, BYTE_ORDER_MARK)) {
			from += strlen(BYTE_ORDER_MARK);
		} else if (text_after(from, NO_BREAK_SPACE) || *from == JOINT) {
			from += *from == JOINT ? 1 : strlen(NO_BREAK_SPACE);
			*text++ = ' ';
		} else if (*from == '\r') {
			from += from[1] == '\n' ? 2 : 1;
			*text++ = '\n';
		} else {
			*text++ = *from++;
		}
	}
	*text = '\0';
	return 0;
}

static bool is_quote(char letter)
{
	return letter == '"' || letter == '\'';
}

/* Blanks the comments of the line that starts here, joins its continuations to it, and returns its end. */
static char *join_line(char *at)
{
	char *last = NULL; /* the last letter that is not a blank */
	char quote = 0;

	for (;; at++) {
		if (*at == '#' && !quote) {
			size_t length = strcspn(at, "\n");

			at = (char *)memset(at, ' ', length) + length;
		}
		if (*at == '\n' || *at == '\0') {
			if (!last || *last != '\\')
				return at;
			*last = ' ';
			last = NULL;
			if (*at == '\0')
				return at;
			*at = JOINT;
		} else if (!strchr(BLANKS, *at)) {
			if (*at == quote)
				quote = 0;
			else if (!quote && is_quote(*at) && last && *last == '=')
				quote = *at;
			last = at;
		}
	}
}

int lexer_start(struct lexer *lexer, char *text, size_t length, struct error *error)
{
	lexer->next = text;
	lexer->line = 1;
	lexer->pair_count = 0;
	if (lexer_unify(text, length, error) < 0)
		return -1;
	lexer->line = 0;
	return 0;
}

bool lexer_at_end(const struct lexer *lexer)
{
	return *lexer->next == '\0';
}

/* Moves over `length` letters, counting the lines that they span. */
static char *advance(struct lexer *lexer, char *at, size_t length)
{
	for (; length > 0; length--, at++) {
		if (*at == JOINT) {
			lexer->line++;
			*at = ' ';
		}
	}
	return at;
}

static char *skip_spaces(struct lexer *lexer, char *at)
{
	return advance(lexer, at, strspn(at, SPACES));
}

/* Whether "Key=" starts here. */
static bool starts_pair(const char *at)
{
	at += strcspn(at, SPACES "=");
	return at[strspn(at, SPACES)] == '=';
}

/* A value ends at a blank, unless the blank is beside a comma in a list. */
static size_t value_length(const char *value)
{
	const char *end = value;

	for (;;) {
		end += strcspn(end, SPACES);
		const char *after = end + strspn(end, SPACES);

		if (end == value || !*after || (end[-1] != ',' && *after != ',') || starts_pair(after))
			return (size_t)(end - value);
		end = after;
	}
}

/* Reads the pair that starts here, and returns what follows it, or NULL. */
static char *read_pair(struct lexer *lexer, char *at, struct pair *pair, struct error *error)
{
	size_t length = strcspn(at, SPACES "=");

	*pair = (struct pair){ .key = at, .line = lexer->line };
	if (length == 0 || !starts_pair(at)) {
		error_set(error, "expected Key=Value, found \"%.*s\"", (int)strcspn(at, SPACES), at);
		return NULL;
	}
	char *equals = skip_spaces(lexer, at + length);
	at = skip_spaces(lexer, equals + 1);
	pair->key[length] = '\0';

	if (is_quote(*at)) {
		const char *close = strchr(at + 1, *at);

		if (!close) {
			error_set(error, "the quote after %s= is not closed", pair->key);
			return NULL;
		}
		length = (size_t)(close - ++at);
	} else {
		length = value_length(at);
		if (length == 0 || (at > equals + 1 && starts_pair(at))) {
			error_set(error, "%s= has no value", pair->key);
			return NULL;
		}
	}
	pair->value = at;
	char *rest = advance(lexer, at, at[length] ? length + 1 : length);
	at[length] = '\0';
	return rest;
}

int lexer_read_line(struct lexer *lexer, struct error *error)
{
	char *at = lexer->next, *end = join_line(at);

	lexer->next = *end ? end + 1 : end;
	*end = '\0';
	lexer->line++;
	lexer->pair_count = 0;
	while (*(at = skip_spaces(lexer, at))) {
		if (lexer->pair_count == LEXER_MAX_PAIRS)
			return error_set(error, "more than %d keys on one line", LEXER_MAX_PAIRS);
		at = read_pair(lexer, at, &lexer->pairs[lexer->pair_count++], error);
		if (!at)
			return -1;
	}
	return 0;
}
