#include "settings/module_command.h"

#include <stdlib.h>
#include <string.h>

#include "settings/rivals.h"
#include "util/text.h"

#define LOADING                                                                                                    \
	"load,add,try-load,try-add,load-any,add-any,switch,swap,sw,prereq,prereq-any,prereq-all,depends-on,"       \
	"always-load,try_load,load_any,depends_on,depends_on_any,always_load"
#define NOT_LOADING "unload,rm,del,purge,reset,list,avail,av,spider,show,display,help,whatis,unuse,save"

void module_command_load(const struct source *source, const char *name)
{
	struct search *search = source->search;
	struct strings files = { 0 };

	if (!user_file_add_once(&search->names, name) || !search_may_look(search))
		return;
	modulefiles_find(&search->modules, name, &files);
	if (files.size == 0 && search->has_unknown_module_folder)
		search_doubt(source);
	for_each_string(file, &files)
		search_read_file(source, file, true);
	free(files.items);
}

static void load_words(const struct source *source, const struct statement *statement, const char *word)
{
	for (; word; word = statement_word(statement, word)) {
		const char *names = word;

		for (struct path name; user_file_next(&names, " \t", "", &name);) {
			if (text_after(name.text, UNKNOWN))
				search_doubt(source);
			else if (name.text[0] != '-')
				module_command_load(source, name.text);
		}
	}
}

void module_command_use(struct search *search, const char *folders)
{
	for (struct path folder; user_file_next(&folders, ":", "", &folder);) {
		if (text_after(folder.text, UNKNOWN))
			search->has_unknown_module_folder = true;
		else if (folder.text[0] != '-')
			modulefiles_use(&search->modules, folder.text);
	}
	search->names.size = 0;
}

/* A collection of Environment Modules is a modulefile. One of Lmod is a table with its modules' paths. */
static void restore(const struct source *source, const char *name)
{
	const char *home = statement_lookup(source->scope, "HOME");
	struct strings files = { 0 };
	struct path pattern;

	text_format(pattern.text, PATH_MAX, "%s/{.module,.lmod.d,.config/lmod}/%s{,.*}", home ? home : "",
		    name ? name : "default");
	user_file_match(pattern.text, &files, source->search->error);
	for_each_string(file, &files) {
		char *text = search_read_once(source->search, file);
		const char *strings = text;

		if (text)
			rivals_read_text(
				&(struct source){ source->search, SYNTAX_TCL, source->scope, true, { "." } }, text);
		for (struct path path; user_file_next(&strings, "\"", "", &path);)
			if (path.text[0] == '/')
				search_read_file(source, path.text, true);
		free(text);
	}
	free(files.items);
}

/* "ml" loads what it is given, unless that is a subcommand. */
static void read_subcommand(const struct source *source, const struct statement *statement, const char *word)
{
	bool is_short = strcmp(word, "ml") == 0;

	do
		word = statement_word(statement, word);
	while (word && word[0] == '-');
	const char *next = word ? statement_word(statement, word) : NULL;

	if (statement_word_is(word, "use"))
		for (; next; next = statement_word(statement, next))
			module_command_use(source->search, next);
	else if (statement_word_is(word, "restore,r"))
		restore(source, next);
	else if (statement_word_is(word, LOADING))
		load_words(source, statement, next);
	else if (is_short && !statement_word_is(word, NOT_LOADING))
		load_words(source, statement, word);
}

bool module_command_read(const struct source *source, const struct statement *statement, const char *word)
{
	if (statement_word_is(word, "module,ml"))
		read_subcommand(source, statement, word);
	else if (source->syntax != SYNTAX_SHELL && statement_word_is(word, LOADING))
		load_words(source, statement, statement_word(statement, word));
	else
		return false;
	return true;
}
