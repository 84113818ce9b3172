#include "settings/statement.h"

#include <envz.h>
#include <stdlib.h>
#include <string.h>

#include "util/array.h"
#include "util/text.h"

#define SCOPE_LIMIT (64 << 10) /* so that a script of nothing but assignments is still quick to read */
#define DEEPEST_CALL 8
#define SPACE " \t\r\n"

/* Commands whose output is safe to eval: our own, and those in the usual ~/.bashrc. */
#define HARMLESS_COMMANDS "?(*[ /])@(ib-check env|dircolors|lesspipe|ssh-agent)[ )`]*"
#define TCL_CONTROL "@(if|then|else?(if)|for?(each)|while|catch|proc)" /* whose braces hold code, not text */
#define FINDING_A_FILE "@(which|command -v|type -p|realpath|readlink -[efm]) +([! |;])[)`]"

struct reader {
	const char *at;
	enum syntax syntax;
	const struct scope *scope;
	struct statement *statement;
	char word[PATH_MAX];
	size_t length;
	int depth;   /* of expansions within expansions */
	bool splits; /* a value that is filled in here is split at its blanks */
};

static const char *lookup(const struct scope *scope, const char *name)
{
	for (; !envz_get(scope->values, scope->size, name); scope = scope->outer)
		if (!scope->outer)
			return text_variable(scope->environment, name);
	return envz_get(scope->values, scope->size, name);
}

void statement_assign(struct scope *scope, const char *name, const char *value, bool is_certain)
{
	const char *old = lookup(scope, name);

	if (envz_get(scope->values, scope->size, name) || scope->size < SCOPE_LIMIT)
		envz_add(&scope->values, &scope->size, name,
			 !is_certain && old && strcmp(old, value) != 0 ? UNKNOWN : value);
}

const char *statement_word(const struct statement *statement, const char *word)
{
	return argz_next(statement->words.items, statement->words.size, word);
}

static void add(struct reader *reader, const char *text, size_t length)
{
	length = MIN(length, sizeof(reader->word) - 1 - reader->length);
	memcpy(reader->word + reader->length, text, length);
	reader->length += length;
}

static void end_word(struct reader *reader)
{
	reader->word[reader->length] = '\0';
	if (reader->length > 0)
		argz_add(&reader->statement->words.items, &reader->statement->words.size, reader->word);
	reader->length = 0;
}

static void add_value(struct reader *reader, const char *value, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (reader->splits && strchr(SPACE, value[i]))
			end_word(reader);
		else
			add(reader, value + i, 1);
	}
}

static void add_or_unknown(struct reader *reader, const char *value)
{
	add_value(reader, value ? value : UNKNOWN, strlen(value ? value : UNKNOWN));
}

static bool take(struct reader *reader, const char *text)
{
	const char *rest = text_after(reader->at, text);

	if (rest)
		reader->at = rest;
	return rest;
}

/* Adds a run of letters and digits to the word. Returns false if none stands here. */
static bool take_letters(struct reader *reader)
{
	size_t length = strspn(reader->at, NAME_LETTERS);

	add(reader, reader->at, length);
	reader->at += length;
	return length > 0;
}

/* Reads a variable's name, and returns its value or NULL. */
static const char *take_variable(struct reader *reader)
{
	size_t length = strspn(reader->at, NAME_LETTERS);
	char name[128];

	text_format(name, sizeof(name), "%.*s", (int)MIN(length, sizeof(name)), reader->at);
	reader->at += length;
	return length > 0 ? lookup(reader->scope, name) : NULL;
}

/* Goes past the bracket that closes the one just read. In a shell it stops at the line's end, as quotes do. */
static void skip_bracket(struct reader *reader, char opening, char closing)
{
	for (int depth = 1; depth > 0 && *reader->at && (*reader->at != '\n' || reader->syntax != SYNTAX_SHELL);
	     reader->at++)
		depth += *reader->at == closing ? -1 : *reader->at == opening;
}

// NOLINTBEGIN(misc-no-recursion): as deep as DEEPEST_CALL
static bool expand(struct reader *reader);

/* Adds the text from `start` to the bracket that was just passed, without quotes and with variables filled in. */
static void expand_inside(struct reader *reader, const char *start)
{
	const char *end = reader->at;

	reader->depth++;
	for (reader->at = start; reader->at < end - 1;)
		if (!expand(reader) && !strchr("\"'", *reader->at++))
			add_value(reader, reader->at - 1, 1);
	reader->depth--;
	reader->at = end;
}

/* Of the shell's many forms, "${name}" and "${name:-default}" are worked out. An argument gets only plain text. */
static void expand_braces(struct reader *reader)
{
	bool is_argument = strspn(reader->at, "0123456789") > 0;
	const char *value = take_variable(reader);
	bool fills_empty = value && !*value && *reader->at == ':';
	bool has_default = take(reader, ":-") || take(reader, "-") || take(reader, ":=");
	const char *rest = reader->at;

	skip_bracket(reader, '{', '}');
	if ((!value || fills_empty) && has_default && reader->depth < DEEPEST_CALL &&
	    (!is_argument || rest[strcspn(rest, "}$`\n")] == '}'))
		expand_inside(reader, rest);
	else
		add_or_unknown(reader, has_default || *rest == '}' ? value : NULL);
}

/* Keeps an inner command for the caller, and adds UNKNOWN for its output, or nothing if that is harmless. */
static void expand_output(struct reader *reader, char opening, char closing)
{
	const char *start = reader->at;
	char command[256];

	skip_bracket(reader, opening, closing);
	char *inner =
		strndup(start, (size_t)(reader->at - start) - (reader->at[-1] == closing && reader->at > start));

	if (inner && *inner != '(') /* which is arithmetic */
		argz_add(&reader->statement->inner.items, &reader->statement->inner.size, inner);
	free(inner);
	bool is_whole = text_format(command, sizeof(command), "%.*s", (int)(reader->at - start), start);

	if (is_whole && reader->depth < DEEPEST_CALL && user_file_is(command, FINDING_A_FILE))
		expand_inside(reader, start + (strrchr(command, ' ') + 1 - command));
	else if (user_file_is(command, "pwd?( -[LP])[)`]"))
		add_or_unknown(reader, lookup(reader->scope, "PWD"));
	else if (!user_file_is(command, HARMLESS_COMMANDS))
		add_or_unknown(reader, NULL);
}

/* Returns false if no variable or command's output stands here. */
static bool expand(struct reader *reader)
{
	if (take(reader, "${")) {
		expand_braces(reader);
	} else if (reader->syntax == SYNTAX_TCL && (take(reader, "$env(") || take(reader, "$::env("))) {
		add_or_unknown(reader, take_variable(reader));
		skip_bracket(reader, '(', ')');
	} else if (reader->syntax == SYNTAX_TCL && take(reader, "[")) {
		expand_output(reader, '[', ']');
	} else if (take(reader, "$(")) {
		expand_output(reader, '(', ')');
	} else if (reader->syntax == SYNTAX_SHELL && take(reader, "`")) {
		expand_output(reader, '`', '`');
	} else if (take(reader, "$")) {
		add_or_unknown(reader, take_variable(reader));
	} else if (text_after(reader->at, "~/") && take(reader, "~")) {
		add_or_unknown(reader, lookup(reader->scope, "HOME"));
	} else {
		return false;
	}
	return true;
}
// NOLINTEND(misc-no-recursion)

/* Reads a name, a line's continuation or an expansion. Returns false if none stands here. */
static bool take_part(struct reader *reader, char quote)
{
	reader->splits = reader->syntax == SYNTAX_SHELL && !quote && !memchr(reader->word, '=', reader->length);
	return take_letters(reader) || take(reader, "\\\n") || take(reader, "\\\r\n") ||
	       (quote != '\'' && expand(reader));
}

/* Goes past Tcl's braces if they hold text, such as a module's help. Returns false if they hold code. */
static bool skip_tcl_text(struct reader *reader)
{
	end_word(reader);
	const char *command = statement_word(reader->statement, NULL);

	if (!command || user_file_is(command, TCL_CONTROL))
		return false;
	const char *start = reader->at;

	skip_bracket(reader, '{', '}');
	add(reader, start, (size_t)(reader->at - start) - (reader->at[-1] == '}'));
	return true;
}

/* A shell's quote ends with its line here, or an apostrophe in a here-document would hide all that follows. */
static bool ends_command(char letter, char quote, bool is_tcl)
{
	return quote ? letter == '\n' && !is_tcl : strchr(is_tcl ? "\n;{}" : "\n;&|()<>", letter) != NULL;
}

static void read_command(struct reader *reader)
{
	bool is_tcl = reader->syntax == SYNTAX_TCL;
	char quote = '\0';

	while (*reader->at) {
		if (take_part(reader, quote))
			continue;
		char letter = *reader->at++;

		if (!quote && letter == '>' && reader->length == 1)
			reader->length = 0; /* the "2" of "2>" */
		if (is_tcl && !quote && letter == '{' && skip_tcl_text(reader))
			continue;
		if (ends_command(letter, quote, is_tcl))
			break;
		if (letter == '\\' && quote != '\'' && *reader->at)
			add(reader, reader->at++, 1);
		else if (quote ? letter == quote : letter == '"' || (letter == '\'' && !is_tcl))
			quote = quote ? '\0' : letter;
		else if (!quote && letter == '#' && reader->length == 0)
			reader->at += strcspn(reader->at, "\n");
		else if (!quote && strchr(SPACE "{}", letter))
			end_word(reader);
		else
			add(reader, &letter, 1);
	}
	end_word(reader);
}

/* Also goes past comments, and past long strings, which hold a module's help. */
static void skip_lua_space(struct reader *reader)
{
	for (;;) {
		reader->at += strspn(reader->at, SPACE);
		bool is_comment = take(reader, "--");
		size_t level = *reader->at == '[' ? strspn(reader->at + 1, "=") : 0;

		if (*reader->at == '[' && reader->at[level + 1] == '[') {
			struct phrase closing = text_phrase("]%.*s]", (int)level, reader->at + 1);
			const char *end = strstr(reader->at, closing.text);

			reader->at = end ? end + strlen(closing.text) : strchr(reader->at, '\0');
		} else if (is_comment) {
			reader->at += strcspn(reader->at, "\n");
		} else {
			return;
		}
	}
}

static bool take_lua(struct reader *reader, const char *text)
{
	skip_lua_space(reader);
	return take(reader, text);
}

static bool take_lua_string(struct reader *reader)
{
	const char *ends = take_lua(reader, "\"") ? "\"\n" : take(reader, "'") ? "'\n" : NULL;
	size_t length = ends ? strcspn(reader->at, ends) : 0;

	add(reader, reader->at, length);
	reader->at += length + (ends && reader->at[length]);
	return ends;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as DEEPEST_CALL
static void read_lua_value(struct reader *reader, int depth)
{
	do {
		if (take_lua_string(reader))
			continue;
		if (depth < DEEPEST_CALL && take(reader, "pathJoin(")) {
			for (read_lua_value(reader, depth + 1); take_lua(reader, ",");
			     read_lua_value(reader, depth + 1))
				add(reader, "/", 1);
			take_lua(reader, ")");
		} else if (take(reader, "os.getenv(\"") || take(reader, "os.getenv('")) {
			add_or_unknown(reader, take_variable(reader));
			skip_bracket(reader, '(', ')');
		} else {
			const char *value = take_variable(reader), *end = reader->at;

			while (strspn(reader->at, ".:(") > 0 && !text_after(reader->at, ".."))
				if (*reader->at++ == '(')
					skip_bracket(reader, '(', ')');
				else
					take_variable(reader);
			add_or_unknown(reader, reader->at == end ? value : NULL);
		}
	} while (take_lua(reader, ".."));
}

/*
 * Anything but a call or an assignment gives a statement with no words. It goes past the name only, so that the
 * calls among the arguments are statements too.
 */
static void read_lua(struct reader *reader)
{
	if (take_lua_string(reader))
		return;
	reader->statement->starts_with = *reader->at;
	if (!take_letters(reader)) {
		reader->at += *reader->at != '\0';
		return;
	}
	const char *after_name = reader->at, *next = after_name + strspn(after_name, SPACE);

	if (take_lua(reader, "(") || take(reader, "{") || strspn(next, "\"'") > 0 || text_after(next, "[[")) {
		do {
			end_word(reader);
			read_lua_value(reader, 0);
		} while (take_lua(reader, ","));
		end_word(reader);
	} else if (!take(reader, "==") && take(reader, "=")) {
		add(reader, "=", 1);
		read_lua_value(reader, 0);
		end_word(reader);
	}
	reader->at = after_name;
}

void statement_clear(struct statement *statement)
{
	free(statement->words.items);
	free(statement->inner.items);
	*statement = (struct statement){ 0 };
}

bool statement_next(const char *text, const char **at, enum syntax syntax, const struct scope *scope,
		    struct statement *statement)
{
	struct reader reader;

	statement_clear(statement);
	if (!**at)
		return false;
	statement->starts_line = (*at == text || (*at)[-1] == '\n') && !strchr(SPACE, **at);
	statement->starts_with = (*at)[strspn(*at, SPACE)];
	if (*at != text)
		statement->follows = (*at)[-1];

	/* No initializer: zeroing the word's buffer for each line would be most of a long script's time. */
	reader.at = *at;
	reader.syntax = syntax;
	reader.scope = scope;
	reader.statement = statement;
	reader.length = 0;
	reader.depth = 0;
	reader.splits = false;
	if (syntax == SYNTAX_LUA)
		read_lua(&reader);
	else
		read_command(&reader);
	*at = reader.at;
	statement->takes_input = (*at)[-1] == '<' && strspn(*at, "<") != 1;
	return true;
}
