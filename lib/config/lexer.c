#include "config/lexer.h"

#include <string.h>

#include "util/text.h"

#define BLANKS " \t\f"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

/* Replaces the newline after a backslash. It separates words like a blank, and still counts as a line. */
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

/* Goes past the lines that are blank or only a comment. Returns the next one if it is indented, or else NULL. */
static char *next_if_indented(char *line)
{
	for (;;) {
		char *first = line + strspn(line, BLANKS), *end = strchr(first, '\n');

		if (*first != '#' && *first != '\n')
			return *first && first > line ? line : NULL;
		if (!end)
			return NULL;
		line = end + 1;
	}
}

/* Joins the next line at this newline. A part that is commented out must not cut the rest loose. */
static char *join_next(char *newline)
{
	const char *rest = next_if_indented(newline + 1);

	for (*newline = JOINT; rest && newline + 1 < rest; newline++)
		newline[1] = newline[1] == '\n' ? JOINT : ' ';
	return newline;
}

/* Moves on to the line's comment or its end. Returns the last letter before that which is not a blank, or NULL. */
static char *scan_code(char **at, char *quote)
{
	char *last = NULL;

	for (; **at && **at != '\n' && (**at != '#' || *quote); ++*at) {
		if (strchr(BLANKS, **at))
			continue;
		if (**at == *quote)
			*quote = 0;
		else if (!*quote && is_quote(**at) && last && *last == '=')
			*quote = **at;
		last = *at;
	}
	return last;
}

/* Blanks a comment, and returns its end. Tells whether it hides a backslash above an indented line. */
static char *blank_comment(char *comment, bool *seems_continued)
{
	char *end = comment + strcspn(comment, "\n");
	const char *last = memrchr(comment, '\\', (size_t)(end - comment)), *next = end + strspn(end, BLANKS "\n");

	*seems_continued = last && strchr("#\n", last[1 + strspn(last + 1, BLANKS)]) && *next && *next != '#' &&
			   next[-1] != '\n';
	memset(comment, ' ', (size_t)(end - comment));
	return end;
}

/*
 * Blanks the comments of the line that starts here, joins its continuations to it, and returns its end. It is
 * ambiguous if a comment has swallowed the backslash before one of them.
 */
static char *join_line(char *at, bool *is_ambiguous)
{
	for (char quote = 0;; at = join_next(at) + 1) {
		char *last = scan_code(&at, &quote);
		bool is_continued = last && *last == '\\', seems_continued = false;

		if (*at == '#')
			at = blank_comment(at, &seems_continued);
		if (is_continued)
			*last = ' ';
		if (*at == '\0' || (!is_continued && !seems_continued))
			return at;
		*is_ambiguous |= !is_continued;
	}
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

/* Reads the pair that starts at *next, and moves past it. */
static int read_pair(struct lexer *lexer, char **next, struct pair *pair, struct error *error)
{
	char *at = *next;
	size_t length = strcspn(at, SPACES "=");

	*pair = (struct pair){ .key = at, .line = lexer->line };
	if (length == 0 || !starts_pair(at))
		return error_set(error, "expected Key=Value, found \"%.*s\"", (int)strcspn(at, SPACES), at);
	char *equals = skip_spaces(lexer, at + length);
	at = skip_spaces(lexer, equals + 1);
	pair->key[length] = '\0';

	if (is_quote(*at)) {
		const char *close = strchr(at + 1, *at);

		if (!close)
			return error_set(error, "the quote after %s= is not closed", pair->key);
		length = (size_t)(close - ++at);
	} else {
		length = value_length(at);
		if (length == 0 || (at > equals + 1 && starts_pair(at)))
			return error_set(error, "%s= has no value", pair->key);
	}
	pair->value = at;
	*next = advance(lexer, at, at[length] ? length + 1 : length);
	at[length] = '\0';
	return 0;
}

int lexer_read_line(struct lexer *lexer, struct error *error)
{
	bool is_ambiguous = false;

	lexer->indent = strspn(lexer->next, BLANKS);
	char *at = lexer->next, *end = join_line(at, &is_ambiguous);

	lexer->next = *end ? end + 1 : end;
	*end = '\0';
	lexer->line++;
	lexer->pair_count = 0;
	while (*(at = skip_spaces(lexer, at))) {
		if (lexer->pair_count == LEXER_MAX_PAIRS)
			return error_set(error, "more than %d keys on one line", LEXER_MAX_PAIRS);
		if (read_pair(lexer, &at, &lexer->pairs[lexer->pair_count++], error) < 0)
			return -1;
	}
	return is_ambiguous ? error_set(error, "the backslash above is in a comment, so it continues nothing") : 0;
}
