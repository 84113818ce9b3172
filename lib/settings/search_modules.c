/* The module command, and the statements of modulefiles in Tcl and Lua. */
#include "settings/search_source.h"

#include <ctype.h>
#include <stdlib.h>

#define MPI_MODULES "*{mpi,MPI,hpcx}*{,/*,/*/*}"
#define NOT_LOADING "@(unload|rm|del|purge|reset|list|av?(ail)|spider|show|display|help|whatis|unuse|save)"

/* What else a modulefile may call without raising a doubt. None of these brings in code. */
#define PLAIN_CALL                                                                                                 \
	"@(if|else?(if)|then|and|or|not|in|for|while|return|break|continue|catch|proc|global|assert|"              \
	"expr|info|file|exec|list|lindex|lappend|append|split|join|string|reg@(exp|sub)|uname|getenv|format|"      \
	"match|find|?(g)sub|lower|upper|concat|insert|?(i)pairs|to@(string|number)|pathJoin|is@(File|Dir)|"        \
	"is?(-)loaded|mode|my[A-Z]*|hierarchyA|Lmod@(Message|Warning|Error|Version)|help|?(module-)whatis|"        \
	"module-info|conflict|family|extensions|add[-_]property|unload|unsetenv|remove[-_]path|?(un)set[-_]alias)"

static void load_module(const struct source *source, const char *name)
{
	struct strings files = { 0 };

	if (search_may_look(source->search) && !modulefiles_find(&source->search->modules, name, &files))
		search_doubt(source);
	for_each_string(file, &files)
		search_file(source, file, SYNTAX_TCL, false);
	free(files.items);
}

void search_modules(const struct source *source, const struct statement *statement, const char *word)
{
	for (; word; word = statement_word(statement, word)) {
		const char *names = word;

		for (struct path name; user_file_next(&names, " \t", "", &name);)
			if (text_after(name.text, UNKNOWN))
				search_doubt(source);
			else if (name.text[0] != '-')
				load_module(source, name.text);
	}
}

void search_module_command(const struct source *source, const struct statement *statement, const char *word)
{
	bool is_short = strcmp(word, "ml") == 0; /* which loads its arguments, unless they are a subcommand */

	do
		word = statement_word(statement, word);
	while (word && word[0] == '-');
	if (is(word, "use"))
		while ((word = statement_word(statement, word)))
			modulefiles_use(&source->search->modules, word);
	else if (is(word, LOADING))
		search_modules(source, statement, statement_word(statement, word));
	else if (is_short && !is(word, NOT_LOADING))
		search_modules(source, statement, word);
	else if (word && !is(word, NOT_LOADING))
		search_doubt(source);
}

void search_module_statement(const struct source *source, const struct statement *statement, const char *call)
{
	const char *first = statement_word(statement, call),
		   *second = first ? statement_word(statement, first) : NULL;

	if (is(first, "exists") && second)
		search_remember(source->search, &source->search->tested, basename(second));
	if (!isalpha((unsigned char)statement->starts_with) && !strchr("_:", statement->starts_with))
		return; /* a condition in Tcl's braces */
	if (!search_command(source, statement, call) && !search_assignment(source, statement, call) &&
	    !is(call, PLAIN_CALL) && !is(call, SETTING) &&
	    !(is(call, "puts") && (is(first, "stderr") || is(second, "stderr"))))
		search_doubt(source);
}

void search_mpi_modules(const struct source *source)
{
	struct script *script = source->search->script, before = *script;

	load_module(source, MPI_MODULES);
	memcpy(script->assigns, before.assigns, sizeof(before.assigns));
}
