#include "settings/rivals.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "settings/module_command.h"
#include "settings/mpirun_line.h"
#include "settings/script_file.h"
#include "settings/settings.h"
#include "settings/sourced.h"
#include "util/text.h"

#define DEEPEST_FILE 48
#define MOST_STATEMENTS 100000 /* as with MOST_LOOKUPS */

#define PROFILES ". /etc/profile; . ~/.*profile; . ~/.*login"
#define MPI_MODULES "*{mpi,MPI,hpcx}*{,/*,/*/*}"

/* The words of the shells, of Tcl modulefiles and of Lua ones. */
#define KEYWORDS "if,then,else,elif,do,while,until,!,builtin,command,eval,exec,time"
#define SETTING "set,setenv,pushenv,prepend-path,append-path,prepend_path,append_path"
#define EVALUATING "eval,export,declare,env"
#define SOURCING "source,.,source-sh,source_sh"
#define WRAPPERS "env,nice,nohup,numactl,parallel,stdbuf,taskset,time,timeout,xargs"

#define SHELL_SCRIPT "*.?(ba|c|k|z)sh"

/* A variable such as PATH or OPAL_PREFIX leads a library to other files of settings. */
static void assign(const struct source *source, struct scope *scope, const char *name, const char *value,
		   bool is_certain)
{
	struct search *search = source->search;
	struct settings found;
	struct path entry;

	if (!search_may_look(search))
		return;
	text_format(entry.text, PATH_MAX, "%s=%s", name, value);
	if (settings_read((char *[]){ entry.text, NULL }, variable_rival_libraries(), &found, search->error) < 0)
		search_give_up(search);
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		search->script->sets_conflict[variable] |= found.has_conflict[variable];
	variable_clear_all(&found.variables);
	if (strcmp(name, "MODULEPATH") == 0)
		module_command_use(search, value);
	else if (strcmp(name, "BASH_ENV") == 0)
		sourced_follow(source, value);
	else if (strcmp(name, "PATH") == 0)
		sourced_add_programs(source, value);
	else
		statement_assign(scope, name, value, is_certain);
}

static bool read_assignment(const struct source *source, const struct statement *statement, const char *word)
{
	size_t length = strspn(word, NAME_LETTERS);
	struct path name;

	if (length == 0 || word[length] != '=')
		return false;
	text_format(name.text, PATH_MAX, "%.*s", (int)length, word);
	assign(source, source->scope, name.text, word + length + 1, statement->starts_line);
	return true;
}

/* As in "eval $(tool)", "export OMPI_MCA_$name=1" or "env A=1 $(cat file) mpirun", but not "env $folder/program".
 */
static bool takes_unknown_settings(const struct statement *statement, const char *word)
{
	while ((word = statement_word(statement, word))) {
		size_t length = strcspn(word, "= ");

		if (memchr(word, UNKNOWN[0], length) && !memchr(word, '/', length))
			return true;
		if (word[0] != '-' && word[length] != '=')
			break;
	}
	return false;
}

/* Returns false if the word is no command that bears on the search. */
static bool read_command(const struct source *source, const struct statement *statement, const char *word)
{
	struct search *search = source->search;
	const char *first = statement_word(statement, word),
		   *second = first ? statement_word(statement, first) : NULL;
	const char *third = second ? statement_word(statement, second) : NULL;
	const char *value = third && strcmp(second, "=") == 0 ? third : second;
	struct scope *scope = strcmp(word, "set") == 0 ? source->scope : &search->exported;

	if (module_command_read(source, statement, word))
		return true;
	if (statement_word_is(word, SOURCING) &&
	    (first ? strcmp(first, "=") != 0 : source->syntax == SYNTAX_SHELL)) {
		sourced_follow(source, statement_word_is(word, "source,.") ? first : second);
	} else if (statement_word_is(word, EVALUATING) && takes_unknown_settings(statement, word)) {
		search_doubt(source);
	} else if (statement_word_is(word, SETTING) && second && first[0] != '-') {
		assign(source, scope, first, value, statement->starts_line);
	} else if (statement_word_is(word, "for,foreach") && third) {
		statement_assign(source->scope, first, statement_word(statement, third) ? UNKNOWN : third, true);
	} else if (statement_word_is(word, "cd,pushd") && first) {
		sourced_change_folder(search, first);
	} else {
		return false;
	}
	return true;
}

/* As in "$line" by itself, or in "sed -n 1p lines | bash". */
static bool runs_unknown_line(const struct statement *statement)
{
	const char *word = statement_word(statement, NULL);

	if (!word || statement_word(statement, word) || statement->follows == '<' || statement->follows == '>')
		return false;
	return (statement->has_dollar && strcmp(word, UNKNOWN) == 0) ||
	       (statement->follows == '|' && statement_word_is(basename(word), SHELLS));
}

static bool is_command_line(const char *word, const char *last)
{
	return fnmatch("-*c", last, 0) == 0 || (strcmp(last, "eval") == 0 && strchr(word, ' '));
}

/*
 * A command that is missing now is a doubt, since the job will write or copy it. The site's own files run many
 * programs and start no job, so of theirs only shell scripts are followed.
 */
static void follow_what_runs(const struct source *source, const char *word, const char *last, bool is_command,
			     bool is_wrapped)
{
	bool is_given_to_shell = statement_word_is(basename(last), SHELLS) && word[0] != '-';
	bool is_shell_script = fnmatch(SHELL_SCRIPT, word, FNM_EXTMATCH) == 0;

	if (!is_shell_script && !source->is_users)
		return;
	if (is_shell_script && (is_command || is_given_to_shell)) {
		sourced_follow(source, word);
	} else if (is_shell_script || is_given_to_shell || statement_word_is(last, MPIRUN_FILE_OPTIONS) ||
		   fnmatch(FOREIGN_SCRIPT, word, FNM_EXTMATCH) == 0) {
		sourced_follow_path(source, word);
	} else if (is_command || is_wrapped || strchr(word, '/')) {
		if (!sourced_follow_program(source, word) && is_command &&
		    fnmatch(".?(.)/*", word, FNM_EXTMATCH) == 0)
			search_doubt(source);
	}
}

// NOLINTBEGIN(misc-no-recursion): a text holds texts, as deep as DEEPEST_FILE
/* Tcl's braces are taken for blanks, so there a command may start at any word. */
static void read_statement(const struct source *source, const struct statement *statement)
{
	bool may_be_command = true, is_wrapped = false;
	bool is_file = statement->follows == '<' || statement->follows == '>';

	if (runs_unknown_line(statement))
		search_doubt(source);
	for (const char *word = NULL, *last = ""; (word = statement_word(statement, word)); last = word) {
		if (statement->follows == '>' && !last[0] && source->is_users && !strstr(basename(word), UNKNOWN))
			sourced_note_file(&source->search->written, word);
		else if (statement_word_is(last, "-e,-f,-r,-s,exists"))
			sourced_note_file(&source->search->tested, word);
		if (may_be_command && read_command(source, statement, word))
			return;
		if (read_assignment(source, statement, word))
			continue;
		if (source->syntax == SYNTAX_SHELL && is_command_line(word, last))
			rivals_read_text(source, word);
		else if (source->syntax == SYNTAX_SHELL)
			follow_what_runs(source, word, last, may_be_command && !is_file, is_wrapped);
		if (source->syntax == SYNTAX_SHELL && script_file_is_one_of(word, MPI_LAUNCHERS))
			mpirun_line_read(source, statement, word);
		is_wrapped |= statement_word_is(basename(word), WRAPPERS);
		may_be_command =
			source->syntax == SYNTAX_TCL || (may_be_command && statement_word_is(word, KEYWORDS));
	}
}

void rivals_read_text(const struct source *source, const char *text)
{
	struct search *search = source->search;
	struct statement statement = { 0 };

	search_find_names(search->script, text, source->syntax == SYNTAX_LUA ? "--" : "#");
	search->depth++;
	for (const char *at = text; statement_next(text, &at, source->syntax, source->scope, &statement);) {
		if (search->depth > DEEPEST_FILE || search->lookups > MOST_LOOKUPS ||
		    ++search->statements > MOST_STATEMENTS) {
			search_give_up(search);
			break;
		}
		error_set(search->error, "its script could not be searched"); /* and no file is to blame */
		read_statement(source, &statement);
	}
	free(statement.words);
	search->depth--;
}
// NOLINTEND(misc-no-recursion)

void rivals_find(const struct invocation *invocation, char *const environment[], struct script *script,
		 struct error *error)
{
	enum startup startup = invocation->startup;
	struct search search = { .script = script,
				 .error = error,
				 .invoked = &invocation->scripts,
				 .exported.environment = environment };
	struct source users = { &search, SYNTAX_SHELL, &search.exported, true, { "." } };
	struct source shells = { &search, SYNTAX_SHELL, &search.exported, false, { "." } };

	/* A variable can hold options for mpirun, or a shell's function. */
	for (char *const *variable = environment; *variable; variable++)
		search_find_names(script, strchrnul(*variable, '='), "#");
	modulefiles_open(&search.modules, environment, error);
	sourced_add_programs(&shells, text_variable(environment, "PATH"));
	if (startup != STARTUP_SCRIPT)
		rivals_read_text(&shells, PROFILES);
	rivals_read_text(&shells, startup == STARTUP_PROMPT ? ". ~/.*shrc" : ". \"$BASH_ENV\"");
	if (startup == STARTUP_PROMPT)
		module_command_load(&shells, MPI_MODULES);
	rivals_read_text(&users, invocation->line);
	for_each_string(path, &invocation->scripts)
		search_read_file(&users, path, false);
	modulefiles_close(&search.modules);
	free(search.exported.values);
	free(search.folders.items);
	free(search.programs.items);
	free(search.commands.items);
	free(search.files.items);
	free(search.tested.items);
	free(search.written.items);
	free(search.names.items);
}
