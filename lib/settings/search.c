/* Follows a step's command line into the files that it brings in. */
#include "settings/search.h"

#include <ctype.h>
#include <fnmatch.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "settings/search_source.h"

/* Going past one of these is a doubt, so that a huge script still gets its other lists in time. */
#define MOST_LOOKUPS 8192
#define WORDS_LIMIT (512 << 10) /* in bytes, of all commands together */
#define DEEPEST_TEXT 48
#define NAMES_LIMIT 16384 /* in bytes, of each list of names */
#define LONGEST_COMMAND 48

#define SHOWN_COMMAND 80 /* in bytes */

/* The system's profiles and programs, and the module command itself. They are full of eval, and start no job. */
#define SYSTEM_SCRIPT "@(/etc/@(profile|bash|csh|zsh)*|?(/usr)/bin/*|*/bash_completion|*/init/@(*sh|profile))"
#define SIF_START "#!/usr/bin/env run-singularity" /* an image of Apptainer's, which can be run as it is */

#define SOURCING "@(source|.|dofile|loadfile)"

#define MOUNT_LIST "@(@(APPTAINER|SINGULARITY)_BIND?(PATH)|PYXIS_CONTAINER_MOUNTS|" MOUNTS_VARIABLE ")"
#define SETTINGS_LIST "@(OMPI_MCA_mca*_file@(s|_prefix)|@(NCCL|NVSHMEM)_CONF_FILE)"

void search_assume_every_conflict(struct search *search)
{
	search->has_doubt = true;
	for_each_conflict(conflict)
		search->script->sets_conflict[conflict->with] = true;
}

void search_doubt(const struct source *source)
{
	if (!source->is_quiet)
		search_assume_every_conflict(source->search);
}

bool search_may_look(struct search *search)
{
	if (++search->lookups > MOST_LOOKUPS)
		search_assume_every_conflict(search);
	return search->lookups <= MOST_LOOKUPS;
}

bool search_remember(struct search *search, struct strings *names, const char *name)
{
	if (names->size > NAMES_LIMIT)
		search_assume_every_conflict(search);
	return names->size <= NAMES_LIMIT && user_file_add_once(names, name);
}

void search_take_settings(struct search *search, int result, struct settings *found)
{
	if (result < 0)
		search_assume_every_conflict(search);
	for (enum variable variable = 0; variable < VAR_COUNT; variable++) {
		const char *value = found->variables.values[variable];

		search->script->sets_conflict[variable] |= found->has_conflict[variable];
		search->script->assigns[variable] |=
			value && (variable_table[variable].purpose == PURPOSE_PORTS || *value != '^');
	}
	variable_clear_all(&found->variables);
}

void search_settings_behind(struct search *search, const char *name, const char *value)
{
	struct settings found;
	struct path entry = file_path_format("%s=%s", name, value);

	search_take_settings(search,
			     settings_read((char *[]){ entry.text, NULL }, ALL_LIBRARIES, &found, search->error),
			     &found);
}

// NOLINTBEGIN(misc-no-recursion): a text brings in texts, as deep as DEEPEST_TEXT
void search_file(const struct source *from, const char *path, enum syntax syntax, bool is_sourced)
{
	struct search *search = from->search;
	struct scope own = { .outer = from->scope, .environment = search->exported.environment };
	struct source source = { search, syntax, is_sourced ? from->scope : &own, .path = path };
	char *text = NULL;

	source.is_own = search->depth == 0 && from->is_own;
	if (search_may_look(search) && user_file_add_once(is_sourced ? &search->sourced : &search->files, path) &&
	    user_file_mode(path, search->error) && user_file_read(path, SCRIPT_LIMIT, &text, search->error) < 0) {
		search_assume_every_conflict(search);
		if (source.is_own)
			search->failure = *search->error;
	}
	if (!text)
		return;
	search->script->is_absent = false;
	struct path interpreter =
		file_path_format("%.*s", text_after(text, "#!") ? (int)strcspn(text, "\n") : 0, text);

	if (syntax == SYNTAX_SHELL) {
		source.is_system = !source.is_own && (from->is_system || is(path, SYSTEM_SCRIPT));
		source.is_quiet = source.is_system || is(path, FOREIGN_SCRIPT) || is(interpreter.text, "#!!(*sh*)");
		search_text(&source,
			    interpreter.text + strspn(interpreter.text, "#!")); /* it may be a login shell */
	}
	if (syntax == SYNTAX_TCL && !is_sourced && !text_after(text, "#%"))
		source.syntax = SYNTAX_LUA; /* by the text, since the link "default" has no suffix */
	search_text(&source, text);
	free(own.values);
	free(text);
}

struct strings search_locate(const struct source *source, const char *word)
{
	struct search *search = source->search;
	const char *path = text_after(word, UNKNOWN "/") ? word + strlen(UNKNOWN "/") : word;
	struct strings files = { 0 };
	struct path beside;

	if (text_after(path, UNKNOWN) || !search_may_look(search))
		return files;
	user_file_match(path, &files, search->error);
	search_match_mounted(search, path, &files);
	for_each_string(folder, &search->folders)
		if (path[0] != '/' && search_may_look(search))
			user_file_match(file_path(folder, path).text, &files, search->error);
	if (path != word && text_format(beside.text, PATH_MAX, "%.*s%s",
					(int)(basename(source->path) - source->path), source->path, path))
		user_file_match(beside.text, &files, search->error);
	for_each_string(folder, &search->path)
		if (!strchr(word, '/') && search_may_look(search))
			user_file_match(file_path(folder, path).text, &files, search->error);
	return files;
}

bool search_named(const struct source *source, const char *word, enum syntax syntax, bool is_sourced)
{
	struct strings files = search_locate(source, word);
	bool found = false;

	for_each_string(file, &files) {
		found |= user_file_mode(file, source->search->error) && access(file, R_OK) == 0;
		search_file(source, file, syntax, is_sourced);
	}
	free(files.items);
	return found;
}

void search_needed(const struct source *source, const char *word, enum syntax syntax, bool is_sourced)
{
	const struct search *search = source->search;
	bool is_optional = word && user_file_is_among(&search->tested, basename(word)) &&
			   !text_after(word, UNKNOWN) && (word[0] == '/' || !search->has_unknown_folder);

	if (!word || !(search_named(source, word, syntax, is_sourced) || is_optional) ||
	    user_file_is_among(&search->written, basename(word)) ||
	    (!strchr(word, '/') && search->has_unknown_path))
		search_doubt(source);
}

bool search_program(const struct source *source, const char *word, bool may_run)
{
	struct search *search = source->search;

	/* Data must not use up the lookups: numbers, lines of base64, or a pattern that lists a scratch folder. */
	if (strstr(word + 1, UNKNOWN) ||
	    (!strchr(word, '/') && (!isalpha((unsigned char)word[0]) || strlen(word) > LONGEST_COMMAND ||
				    !search_remember(search, &search->commands, word))))
		return true;
	struct strings files = search_locate(source, word);

	for_each_string(file, &files) {
		bool is_program = user_file_mode(file, search->error) & S_IXUSR;

		/* A second program on the step's line may be started by the first, which may then be a wrapper. */
		search->script->is_absent &= !is_program || word == search->program;
		if (is_program && user_file_starts_with(file, SIF_START))
			search->script->enters_container |= may_run;
		else if (is_program && user_file_starts_with(file, "#!"))
			search_file(source, file, SYNTAX_SHELL, false);
	}
	free(files.items);
	return files.size > 0;
}

void search_add_to_path(const struct source *source, const char *folders)
{
	struct search *search = source->search;

	for (struct path folder; user_file_next(&folders, ":", "", &folder);) {
		if (text_after(folder.text, UNKNOWN)) {
			search->has_unknown_path |= !source->is_quiet;
		} else if (search_remember(search, &search->path, folder.text)) {
			free(search->commands.items);
			search->commands = (struct strings){ 0 };
		}
	}
}

/* A "cd" may be in a branch or a subshell, so files are still looked for in the earlier folders. */
static void change_folder(struct search *search, const char *folder)
{
	struct path below = file_path(search->last_folder.text, folder);

	if (strstr(folder, UNKNOWN)) {
		search->has_unknown_folder = true;
		return;
	}
	if (folder[0] == '/' || !search->last_folder.text[0])
		text_copy(below.text, PATH_MAX, folder);
	search_remember(search, &search->folders, folder);
	search_remember(search, &search->folders, below.text);
	search_settings_behind(search, variable_table[VAR_UCX_CONFIG_FOLDER].name, folder);
	search_settings_behind(search, variable_table[VAR_UCX_CONFIG_FOLDER].name, below.text);
	search->last_folder = below;
}

void search_listed(const struct source *source, const char *list, bool is_needed)
{
	for (struct path file; user_file_next(&list, ",:", "", &file);)
		if (is_needed)
			search_needed(source, file.text, SYNTAX_SHELL, false);
		else
			search_named(source, file.text, SYNTAX_SHELL, false);
}

static void assign(const struct source *source, struct scope *scope, const char *name, const char *value,
		   bool is_certain)
{
	struct search *search = source->search;

	if (!search_may_look(search))
		return;
	search_settings_behind(search, name, value);
	if (is(name, SETTINGS_LIST))
		search_listed(source, value, text_after(name, "OMPI_"));
	else if (is(name, MOUNT_LIST))
		search_container_files(source, value);
	else if (is(name, "OPAL_@(PREFIX|SYSCONFDIR)") && text_after(value, UNKNOWN))
		search_doubt(source);
	if (strcmp(name, "MODULEPATH") == 0)
		modulefiles_use(&search->modules, value);
	else if (strcmp(name, "BASH_ENV") == 0)
		search_needed(source, value, SYNTAX_SHELL, false);
	else if (strcmp(name, "PATH") == 0)
		search_add_to_path(source, value);
	else
		statement_assign(scope, name, value, is_certain);
}

/* Whether a command's leading arguments may set a conflict by a computed name, as in "export OMPI_MCA_$name=1". */
static bool sets_unknown_name(const struct statement *statement, const char *word)
{
	while ((word = statement_word(statement, word))) {
		int length = (int)strcspn(word, "= ");
		struct path name = file_path_format("%.*s", length, word);

		for_each_conflict(conflict)
			if (strstr(name.text, UNKNOWN) && fnmatch(name.text, conflict->name, 0) == 0)
				return true;
		if (word[0] != '-' && word[length] != '=')
			break;
	}
	return false;
}

bool search_command(const struct source *source, const struct statement *statement, const char *word)
{
	struct search *search = source->search;
	const char *first = statement_word(statement, word);
	const char *second = first ? statement_word(statement, first) : NULL;
	const char *third = second ? statement_word(statement, second) : NULL;

	if (is(word, "@(module|ml)"))
		search_module_command(source, statement, word);
	else if (source->syntax != SYNTAX_SHELL && is(word, LOADING))
		search_modules(source, statement, first);
	else if (is(word, SOURCING) && !is(first, "=")) /* which is Python in a here-document */
		search_needed(source, first, source->syntax, true);
	else if (is(word, "source[-_]sh"))
		search_needed(source, second, SYNTAX_SHELL, true);
	else if (is(word, "@(eval|export|declare|env|setenv|pushenv)") && sets_unknown_name(statement, word))
		search_doubt(source);
	else if (is(word, SETTING) && second && first[0] != '-')
		assign(source, is(word, "set") ? source->scope : &search->exported, first,
		       third && is(second, "=") ? third : second, statement->starts_line);
	else if (is(word, "for?(each)") && second)
		statement_assign(source->scope, first, !third || statement_word(statement, third) ? UNKNOWN : third,
				 true);
	else if (is(word, "@(cd|pushd)") && first)
		change_folder(search, first);
	else
		return false;
	return true;
}

bool search_assignment(const struct source *source, const struct statement *statement, const char *word)
{
	int length = (int)strspn(word, NAME_LETTERS);
	bool appends = text_after(word + length, "+=");
	struct path name;

	if (length == 0 || (word[length] != '=' && !appends))
		return false;
	text_format(name.text, PATH_MAX, "%.*s", length, word);
	assign(source, source->scope, name.text, appends ? UNKNOWN : word + length + 1, statement->starts_line);
	return true;
}

void search_startup(struct search *search, const char *commands)
{
	search_text(&(struct source){ search, SYNTAX_SHELL, &search->exported, "", .is_quiet = true }, commands);
}

static void keep_first_doubt(const struct source *source, const char *command)
{
	struct search *search = source->search;

	if (search->has_doubt && !search->doubt.text[0])
		error_set(&search->doubt, "\"%.*s\" in %.*s cannot be followed",
			  (int)MIN(strcspn(command, ";\r\n"), SHOWN_COMMAND), command, SHOWN_PATH,
			  source->path[0] ? source->path : "the command line");
}

void search_text(const struct source *source, const char *text)
{
	struct search *search = source->search;
	const char *comment = source->syntax == SYNTAX_LUA ? "--" : "#";
	struct statement statement = { 0 };

	script_file_find_conflicts(text, comment, search->script);
	script_file_find_assignments(text, comment, search->script);
	search->depth++;
	for (const char *at = text, *start = at;
	     statement_next(text, &at, source->syntax, source->scope, &statement); start = at) {
		const char *first = statement_word(&statement, NULL);

		search->words_size += statement.words.size + 1;
		if (search->depth > DEEPEST_TEXT || search->lookups > MOST_LOOKUPS ||
		    search->words_size > WORDS_LIMIT) {
			search_assume_every_conflict(search);
			break;
		}
		error_set(search->error, "its script could not be searched"); /* if time runs out between files */
		for_each_string(command, &statement.inner)
			search_text(source, command);
		for_each_string(word, &statement.words) /* a name may be put together from variables */
			script_file_find_conflicts(word, "#", search->script);
		if (first && source->syntax == SYNTAX_SHELL)
			search_shell_statement(source, &statement, first);
		else if (first)
			search_module_statement(source, &statement, first);
		keep_first_doubt(source, start + strspn(start, " \t"));
	}
	statement_clear(&statement);
	search->depth--;
}
// NOLINTEND(misc-no-recursion)

/* A variable can hold options for mpirun, a shell's function, or a container's folder or mounts. */
static void read_environment(const struct source *source, char *const environment[])
{
	const char *bundle = text_variable(environment, "SLURM_CONTAINER");
	const struct passwd *account = getpwuid(getuid());

	for (char *const *variable = environment; *variable; variable++) {
		script_file_find_conflicts(strchrnul(*variable, '='), "#", source->search->script);
		if (text_after(*variable, "BASH_FUNC_"))
			script_file_find_assignments(*variable, "#", source->search->script);
		if (is(*variable, MOUNT_LIST "=*:/*"))
			search_container_files(source, *variable);
	}
	if (bundle)
		search_container_files(source, file_path(bundle, "rootfs").text);

	/* NCCL takes the home folder from the account, whatever HOME says. */
	if (account && !text_variable(environment, variable_table[VAR_NCCL_FILE].name))
		search_settings_behind(source->search, variable_table[VAR_NCCL_FILE].name,
				       file_path(account->pw_dir, ".nccl.conf").text);
}

int search_step(struct command_line line, char *const environment[], struct script *script, struct error *error)
{
	struct search search = { script, error, .exported.environment = environment };
	struct source own = { &search, SYNTAX_SHELL, &search.exported, "", .is_own = true };
	struct source quiet = { &search, SYNTAX_SHELL, &search.exported, "", .is_quiet = true };
	struct source other = { &search, SYNTAX_SHELL, &search.exported, .path = "" };
	const char *launcher = text_variable(environment, LAUNCHER_VARIABLE);
	struct statement statement = { 0 };

	/* A shell sets PWD anew. As a relative path, it is tried in every folder that the script changes to. */
	statement_assign(&search.exported, "PWD", ".", true);
	read_environment(&quiet, environment);
	modulefiles_open(&search.modules, environment, error);
	search_add_to_path(&quiet, text_variable(environment, "PATH"));
	search_startup(&search, script_file_is_prompt(line) ? PROFILES "; . ~/.*shrc" : ". \"$BASH_ENV\"");
	if (script_file_is_prompt(line))
		search_mpi_modules(&quiet);
	if (launcher)
		search_text(&other, launcher);
	if (line.count > 1 && strchr(line.words[1], '\n')) /* where --multi-prog has the text of its file */
		search_text(&other, line.words[1]);
	for (int i = 0; i < line.count; i++) {
		script_file_find_conflicts(line.words[i], "#", script);
		if (line.words[i][0])
			argz_add(&statement.words.items, &statement.words.size, line.words[i]);
	}
	script->is_absent = true;
	search.program = statement_word(&statement, NULL);
	if (search.program)
		search_shell_statement(&own, &statement, search.program);
	keep_first_doubt(&own, search.program ? search.program : "");
	statement_clear(&statement);
	modulefiles_close(&search.modules);
	free(search.exported.values);
	free(search.folders.items);
	free(search.path.items);
	free(search.commands.items);
	free(search.files.items);
	free(search.sourced.items);
	free(search.tested.items);
	free(search.written.items);
	free(search.mounts.items);
	*error = search.failure.text[0] ? search.failure : search.doubt;
	return search.failure.text[0] ? -1 : 0;
}
