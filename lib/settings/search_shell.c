/* Which files the words of a shell's command may bring in. */
#include "settings/search_source.h"

#define INTERPRETERS SHELLS ",python,python2,python3,perl,ruby,julia,Rscript"
#define LOGIN_OPTION "@(-*([a-z])l*([a-z])|--login)"
#define KEYWORD "@(if|then|else|elif|do|while|until|!|builtin|command|eval|exec|time)"
#define WRAPPER "?(*/)@(env|nice|nohup|numactl|parallel|srun|stdbuf|taskset|time|timeout|xargs)"
#define COPYING "?(*/)@(cp|install|ln|mv|rsync|tee)"
#define OPEN_MPI_USER_FILE "?(*/)@(.openmpi?(/)|mca-params.conf)?(,)"
#define MPIRUN_FILE_OPTION "@(?(-)-@(tune|am|app)|mca?(_base)_param_files)"

/* Those of mpirun's options whose values scripts often compute. After any other, the next word may be an option. */
#define MPIRUN_VALUE_OPTION                                                                                        \
	"+(-)@([cfnxHN]|np|ppn|nper*|*host?(s|file)|*file|rf|wd?(ir)|path|prefix|*-by|bind-to|cpu*|output*|"       \
	"timeout)"

/* What the earlier words of a shell's command say about the next one. */
struct position {
	const char *last, *command;
	bool is_command;
	bool is_wrapped;	/* after a wrapper such as "nice", any word may be a program on PATH */
	bool is_given_to_shell; /* only options stand between it and a shell's name */
};

/* mpirun's options end at the first word that is no option's value. An unknown word before may be any option. */
static bool has_unknown_option(const struct statement *statement, const char *launcher)
{
	for (const char *word = launcher, *last = word, *earlier = word; (word = statement_word(statement, word));
	     earlier = last, last = word) {
		if (is(earlier, "-*mca"))
			continue;
		if (strcmp(word, UNKNOWN) == 0 && !is(last, MPIRUN_VALUE_OPTION))
			return statement_word(statement, word);
		if (word[0] != '-' && last[0] != '-')
			break;
	}
	return false;
}

/* Open MPI finds its params file beside the real mpirun, however the job names that. */
static void read_launcher(const struct source *source, const struct statement *statement, const char *launcher)
{
	struct strings files = search_locate(source, launcher);
	struct path real;

	source->search->script->names_launcher |= !source->is_quiet;
	if (text_after(launcher, UNKNOWN) || (!strchr(launcher, '/') && source->search->has_unknown_path) ||
	    has_unknown_option(statement, launcher))
		search_doubt(source);
	for_each_string(file, &files) {
		if (realpath(file, real.text)) {
			*strrchr(real.text, '/') = '\0';
			search_settings_behind(source->search, "PATH", real.text);
		}
	}
	free(files.items);
}

/* As in "python -m package.train". */
static void read_python_module(const struct source *source, const char *name)
{
	struct path path;

	text_copy(path.text, PATH_MAX, name);
	for (char *dot = path.text; (dot = strchr(dot, '.'));)
		*dot = '/';
	if (text_append(path.text, PATH_MAX, "{,/__init__,/__main__}.py"))
		search_named(source, path.text, SYNTAX_SHELL, false);
}

static void read_word(const struct source *source, const char *word, const struct position *at)
{
	bool is_given_to_shell = at->is_given_to_shell && word[0] != '-';
	bool may_run = at->is_command || at->is_wrapped;

	if (at->is_given_to_shell && is(word, LOGIN_OPTION) && !source->is_system) {
		search_startup(source->search, PROFILES);
	} else if (is(at->last, "-*c") || (is(at->last, "eval") && strchr(word, ' '))) {
		if (is_given_to_shell && text_after(word, UNKNOWN))
			search_doubt(source);
		search_text(source, word);
	} else if (source->is_quiet && !is(word, SHELL_SCRIPT)) {
		return;
	} else if (is(word, SHELL_SCRIPT) && (at->is_command || is_given_to_shell)) {
		search_needed(source, word, SYNTAX_SHELL, false);
	} else if (is(word, SHELL_SCRIPT) || is(word, FOREIGN_SCRIPT) || is_given_to_shell) {
		search_named(source, word, SYNTAX_SHELL, false);
	} else if (is(at->last, "@(-m|--module)") && is(word, "[A-Za-z_]*([A-Za-z0-9_.])")) {
		read_python_module(source, word);
	} else if (may_run && is(word, "?(*/)?(g)make")) {
		search_named(source, "./{GNUm,m,M}akefile", SYNTAX_SHELL, false);
	} else if (is(at->last, MPIRUN_FILE_OPTION)) {
		search_listed(source, word, may_run);
	} else if ((may_run || strchr(word, '/')) && !search_program(source, word, may_run)) {
		if (at->is_command && is(word, ".?(.)/*")) /* the job has yet to write or copy it */
			search_doubt(source);
	}
}

/* What a script gives to srun is left out, since that step is searched by itself. */
static bool find_container(const struct source *source, const struct statement *statement, const char *first)
{
	if ((source->is_system && !is(source->path, "*/bin/*")) || user_file_is_one_of(first, "srun") ||
	    !script_file_find_container(&statement->words, source->search->script))
		return false;
	for_each_string(word, &statement->words)
		search_container_files(source, word);
	if (user_file_is_among(&statement->words, "run"))
		search_named(source, "/.singularity.d/runscript", SYNTAX_SHELL, false);
	return true;
}

/* A script that names a library's own file may fill it: Open MPI's with anything, NCCL's with what it copies. */
static void find_writing(const struct source *source, const struct statement *statement, const char *word,
			 const char *command)
{
	if (is(word, OPEN_MPI_USER_FILE) && !source->is_system)
		search_assume_every_conflict(source->search);
	if (source->is_quiet || strstr(basename(word), UNKNOWN))
		return;
	if (command ? is(command, COPYING) && !statement_word(statement, word) : statement->follows == '>')
		search_remember(source->search, &source->search->written, basename(word));
	else if (source->search->script->assigns[VAR_NCCL_FILE] && (is(command, COPYING) || is(command, "cat")))
		search_settings_behind(source->search, variable_table[VAR_NCCL_FILE].name, word);
}

/* As in "$line" by itself. */
static bool is_unknown_line(const struct statement *statement, const char *first)
{
	return !statement_word(statement, first) && strcmp(first, UNKNOWN) == 0 && statement->starts_with != '*';
}

/* As in "sed -n 1p lines | bash -e", or in "bash <lines". */
static bool is_shell_on_input(const struct statement *statement, const struct position *end)
{
	return end->is_given_to_shell && end->command && user_file_is_one_of(end->command, SHELLS) &&
	       (statement->follows == '|' || statement->takes_input);
}

void search_shell_statement(const struct source *source, const struct statement *statement, const char *first)
{
	struct search *search = source->search;
	struct position at = { .last = "",
			       .is_command = statement->follows != '<' && statement->follows != '>',
			       .is_wrapped = search->depth == 0 };

	if (source->is_own)
		script_file_guess(&statement->words, search->script);
	at.is_wrapped |= find_container(source, statement, first);

	if (at.is_command && is_unknown_line(statement, first))
		search_doubt(source);
	for (const char *word = first; word; at.last = word, word = statement_word(statement, word)) {
		bool is_launcher = user_file_is_one_of(word, MPI_LAUNCHERS);

		if (is(at.last, "-[efrs]"))
			search_remember(search, &search->tested, basename(word));
		if (at.is_command && search_command(source, statement, word))
			return;
		if (!is(at.last, "-*c") && search_assignment(source, statement, word))
			continue;
		find_writing(source, statement, word, at.command);
		read_word(source, word, &at);
		if (is_launcher)
			read_launcher(source, statement, word);
		search->script->is_absent &= !user_file_is_one_of(word, INTERPRETERS);
		at.command = at.is_command ? word : at.command;
		at.is_command &= is(word, KEYWORD);
		at.is_wrapped |= is_launcher || is(word, WRAPPER);
		at.is_given_to_shell =
			user_file_is_one_of(word, SHELLS) || (at.is_given_to_shell && word[0] == '-');
	}
	if (is_shell_on_input(statement, &at))
		search_doubt(source);
}
