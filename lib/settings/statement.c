#include "settings/statement.h"

#include <argz.h>
#include <envz.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "util/macros.h"
#include "util/text.h"

#define SCOPE_LIMIT (64 << 10) /* so that a script of nothing but assignments is still quick to read */
#define DEEPEST_CALL 8
#define SPACE " \t\r\n"

/* Ours, and those whose output the usual ~/.bashrc runs. */
#define HARMLESS_COMMANDS "?(*[ /])@(ib-check env|dircolors|lesspipe|ssh-agent)[ )`]*"
#define FINDING_A_PROGRAM "@(which|command -v|type -p) +([-_.+[:alnum:]])[)`]"

struct reader {
	const char *at;
	enum syntax syntax;
	const struct scope *scope;
	struct statement *statement;
	char word[PATH_MAX];
	size_t length;
	bool splits; /* a value that is filled in here is split at its blanks */
};

const char *statement_lookup(const struct scope *scope, const char *name)
{
	const char *value = envz_get(scope->values, scope->size, name);

	if (!value && scope->outer)
		value = envz_get(scope->outer->values, scope->outer->size, name);
	return value ? value : text_variable(scope->environment, name);
}

void statement_assign(struct scope *scope, const char *name, const char *value, bool is_certain)
{
	const char *old = envz_get(scope->values, scope->size, name);

	if (old || scope->size < SCOPE_LIMIT)
		envz_add(&scope->values, &scope->size, name,
			 !is_certain && old && strcmp(old, value) != 0 ? UNKNOWN : value);
}

const char *statement_word(const struct statement *statement, const char *word)
{
	return argz_next(statement->words, statement->size, word);
}

bool statement_word_is(const char *word, const char *words)
{
	return word && text_list_has(words, word, strlen(word));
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
		argz_add(&reader->statement->words, &reader->statement->size, reader->word);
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

static bool is_in_assignment(const struct reader *reader)
{
	return memchr(reader->word, '=', reader->length);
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
	return length > 0 ? statement_lookup(reader->scope, name) : NULL;
}

/* Goes past the bracket that closes one which has just been read, or to the line's end. */
static void skip_bracket(struct reader *reader, char opening, char closing)
{
	for (int depth = 1; depth > 0 && *reader->at && *reader->at != '\n'; reader->at++)
		depth += *reader->at == closing ? -1 : *reader->at == opening;
}

/* Of the shell's many forms, "${name}", "${name[@]}" and "${name:-plain text}" are worked out. */
static void expand_braces(struct reader *reader)
{
	const char *value = take_variable(reader);

	if (take(reader, "[@]"))
		reader->splits = !is_in_assignment(reader);
	bool has_default = take(reader, ":-") || take(reader, "-") || take(reader, ":=");
	size_t length = strcspn(reader->at, "}$`\"'\n");

	if (!value && has_default && reader->at[length] == '}')
		add_value(reader, reader->at, length);
	else
		add_or_unknown(reader, has_default || *reader->at == '}' ? value : NULL);
	skip_bracket(reader, '{', '}');
}

/* Goes past a command, and adds what stands for its output, which is nothing if that is known not to matter. */
static void expand_output(struct reader *reader, char opening, char closing)
{
	const char *start = reader->at;
	char command[256];

	skip_bracket(reader, opening, closing);
	text_format(command, sizeof(command), "%.*s", (int)(reader->at - start), start);
	const char *last_word = strrchr(command, ' ');

	if (fnmatch(FINDING_A_PROGRAM, command, FNM_EXTMATCH) == 0)
		add(reader, last_word + 1, strcspn(last_word + 1, ")`"));
	else if (fnmatch(HARMLESS_COMMANDS, command, FNM_EXTMATCH) != 0)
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
		add_or_unknown(reader, NULL);
		skip_bracket(reader, '[', ']');
	} else if (take(reader, "$(")) {
		expand_output(reader, '(', ')');
	} else if (take(reader, "`")) {
		expand_output(reader, '`', '`');
	} else if (take(reader, "$")) {
		add_or_unknown(reader, take_variable(reader));
	} else if (text_after(reader->at, "~/") && take(reader, "~")) {
		add_or_unknown(reader, statement_lookup(reader->scope, "HOME"));
	} else {
		return false;
	}
	return true;
}

/* Reads an array's items and its closing bracket, as one value with blanks. */
static void read_items(struct reader *reader)
{
	while (*reader->at && !take(reader, ")")) {
		if (*reader->at == '#' && strchr(SPACE, reader->at[-1]))
			reader->at += strcspn(reader->at, "\n");
		else if (strchr("\"'\\", *reader->at))
			reader->at++;
		else if (!expand(reader))
			add(reader, reader->at++, 1);
	}
}

/* Makes "name+=more" and "name=(a b)" into plain assignments. Returns false if neither follows the word. */
static bool take_assignment(struct reader *reader)
{
	bool appends = take(reader, "+=");

	if (!appends && !(text_after(reader->at, "=(") && take(reader, "=")))
		return false;
	reader->word[reader->length] = '\0';
	const char *old = appends ? statement_lookup(reader->scope, reader->word) : NULL;

	reader->splits = false;
	add(reader, "=", 1);
	add_or_unknown(reader, old ? old : "");
	if (take(reader, "(")) {
		add(reader, " ", old ? 1 : 0);
		read_items(reader);
	}
	return true;
}

/* Reads what has more than one letter. Returns false if no such thing stands here. */
static bool take_part(struct reader *reader, char quote)
{
	reader->splits = reader->syntax == SYNTAX_SHELL && !quote && !is_in_assignment(reader);
	return (reader->splits && take_assignment(reader)) || take_letters(reader) || take(reader, "\\\n") ||
	       take(reader, "\\\r\n") || (quote != '\'' && expand(reader));
}

/* A quote ends with its line, or an apostrophe in a here-document would hide all that follows. */
static void read_command(struct reader *reader)
{
	char quote = '\0';

	while (*reader->at) {
		if (take_part(reader, quote))
			continue;
		char letter = *reader->at++;

		if (!quote && letter == '>' && reader->length == 1)
			reader->length = 0; /* the "2" of "2>" */
		if (letter == '\n' || (!quote && strchr(";&|()<>", letter)))
			break;
		if (letter == '\\' && quote != '\'' && *reader->at)
			add(reader, reader->at++, 1);
		else if (quote ? letter == quote : letter == '"' || letter == '\'')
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
			struct phrase closing;

			text_format(closing.text, sizeof(closing.text), "]%.*s]", (int)level, reader->at + 1);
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
		} else if (take(reader, "atleast(") || take(reader, "between(") || take(reader, "latest(")) {
			take_lua_string(reader);
			add(reader, "@", 1); /* as Environment Modules writes a choice of versions */
			skip_bracket(reader, '(', ')');
		} else {
			const char *value = take_variable(reader), *end = reader->at;

			while (reader->at[0] == '.' && reader->at[1] != '.')
				reader->at += 1 + strspn(reader->at + 1, NAME_LETTERS);
			if (take(reader, "("))
				skip_bracket(reader, '(', ')');
			add_or_unknown(reader, reader->at == end ? value : NULL);
		}
	} while (take_lua(reader, ".."));
}

/* Anything but a call or an assignment gives a statement with no words. */
static void read_lua(struct reader *reader)
{
	if (take_lua_string(reader))
		return;
	size_t length = strspn(reader->at, NAME_LETTERS);

	add(reader, reader->at, length);
	reader->at += length > 0 ? length : *reader->at != '\0';
	if (length > 0 && (take_lua(reader, "(") || take(reader, "{"))) {
		do {
			end_word(reader);
			read_lua_value(reader, 0);
		} while (take_lua(reader, ","));
		end_word(reader);
	} else if (length > 0 && !take(reader, "==") && take(reader, "=")) {
		add(reader, "=", 1);
		read_lua_value(reader, 0);
		end_word(reader);
	}
}

bool statement_next(const char *text, const char **at, enum syntax syntax, const struct scope *scope,
		    struct statement *statement)
{
	struct reader reader;

	free(statement->words);
	*statement = (struct statement){ 0 };
	if (!**at)
		return false;
	statement->starts_line = (*at == text || (*at)[-1] == '\n') && !strchr(SPACE, **at);
	if (*at != text)
		statement->follows = (*at)[-1];

	/* Member by member, as clearing the word for each line of a long script would be most of the work. */
	reader.at = *at;
	reader.syntax = syntax;
	reader.scope = scope;
	reader.statement = statement;
	reader.length = 0;
	reader.splits = false;
	if (syntax == SYNTAX_LUA)
		read_lua(&reader);
	else
		read_command(&reader);
	statement->has_dollar = memchr(*at, '$', (size_t)(reader.at - *at));
	*at = reader.at;
	return true;
}
