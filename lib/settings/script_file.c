#include "settings/script_file.h"

#include <ctype.h>
#include <fnmatch.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "settings/rivals.h"
#include "settings/user_file.h"
#include "util/text.h"

/*
 * Wrappers stand before the program, as in "env A=1 numactl -N 0 ./run.sh". So many words are looked up as files.
 */
#define MOST_WORDS 16

#define INTERPRETERS SHELLS ",python,python2,python3,perl,ruby,julia,Rscript"
#define CONTAINER_RUNTIMES "apptainer,singularity,enroot,podman,docker,nerdctl,shifter,sarus,ch-run,sif"
#define LIBRARY_CHANGERS                                                                                           \
	"module,ml,source,.,spack,conda,activate,uenv,LD_LIBRARY_PATH,LD_PRELOAD,NCCL_NET_PLUGIN,NCCL_COLLNET_"    \
	"ENABLE"
#define LOGIN_SHELL "sh +(-[a-z]+ +)*(-[a-z]*l|--login)"
#define RAISING_MEMLOCK                                                                                            \
	"(ulimit( +[-a-zA-Z0-9]+)* +-[a-zA-Z]*l[SH]* +|limit +memorylocked "                                       \
	"+|--memlock=)(unlimited|hard|[0-9$\"'`])"

bool script_file_is_one_of(const char *word, const char *programs)
{
	const char *name = basename(word);

	return text_list_has(programs, name, strcspn(name, "."));
}

/* As Slurm and the shell do: by PATH, and else from the working folder. Returns the file's mode, or 0. */
static mode_t locate(const char *word, const char *folders, struct path *path, struct error *error)
{
	mode_t mode = 0;

	for (struct path folder; !mode && !strchr(word, '/') && user_file_next(&folders, ":", "", &folder);) {
		*path = file_path(folder.text, word);
		mode = user_file_mode(path->text, error);
	}
	return mode || !text_copy(path->text, sizeof(path->text), word) ? mode : user_file_mode(word, error);
}

static int copy_without_comments(const char *path, FILE *out, struct error *error)
{
	char *text;
	int result = user_file_read(path, SCRIPT_LIMIT, &text, error);

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		if (line[strspn(line, " \t")] != '#' || (line == text && text_after(line, "#!")))
			fprintf(out, "\n%s", line);
	free(text);
	return result;
}

/* A file that is not executable is data, and is not opened, unless it is the first that a shell is given. */
static int copy_scripts(struct command_line line, const char *folders, FILE *out, struct strings *paths,
			struct script *script, struct error *error)
{
	bool follows_shell = false;

	script->is_absent = line.count <= MOST_WORDS;
	for (int i = 0; i < line.count && i < MOST_WORDS; i++) {
		const char *word = line.words[i];
		struct path path;

		if (*word == '-')
			continue;
		mode_t mode = locate(word, folders, &path, error);
		bool is_program = mode & (S_IXUSR | S_IXGRP | S_IXOTH);
		bool is_script = (is_program && user_file_starts_as_script(path.text)) ||
				 (mode && !is_program && follows_shell);

		if (is_script && copy_without_comments(path.text, out, error) < 0)
			return -1;
		if (is_script)
			user_file_add_once(paths, path.text);
		if (is_script || (is_program && i > 0) || script_file_is_one_of(word, INTERPRETERS))
			script->is_absent = false;
		follows_shell = script_file_is_one_of(word, SHELLS);
	}
	return 0;
}

static bool is_in_word(char letter)
{
	return isalnum((unsigned char)letter) || letter == '/';
}

/* A word may end a path, but not be a folder in one. */
static bool has_word(const char *text, const char *word)
{
	for (const char *at = text; (at = strstr(at, word)); at++)
		if ((at == text || !isalnum((unsigned char)at[-1])) && !is_in_word(at[strlen(word)]))
			return true;
	return false;
}

static bool has_any_word(const char *text, const char *words)
{
	for (struct path word; user_file_next(&words, ",", "", &word);)
		if (has_word(text, word.text))
			return true;
	return false;
}

static bool matches(const char *text, const char *expression)
{
	bool found = false;
	regex_t pattern;

	if (regcomp(&pattern, expression, REG_EXTENDED | REG_NOSUB) == 0) {
		found = regexec(&pattern, text, 0, NULL, 0) == 0;
		regfree(&pattern);
	}
	return found;
}

static void guess(const char *text, struct script *script)
{
	/* Sites' wrappers have names such as mympirun. */
	script->names_launcher =
		has_any_word(text, MPI_LAUNCHERS) || strstr(text, "mpirun") || strstr(text, "mpiexec");
	script->enters_container = has_any_word(text, CONTAINER_RUNTIMES);
	script->changes_libraries = has_any_word(text, LIBRARY_CHANGERS);
	script->raises_memlock = strstr(text, "limit") && matches(text, RAISING_MEMLOCK);
}

bool script_file_is_prompt(struct command_line line)
{
	for (int i = 1; i < line.count; i++)
		if (line.words[i][0] != '-')
			return false;
	return line.count > 0 && script_file_is_one_of(line.words[0], SHELLS);
}

static enum startup startup_of(struct command_line line, const char *text)
{
	if (script_file_is_prompt(line))
		return STARTUP_PROMPT;
	return matches(text, LOGIN_SHELL) ? STARTUP_LOGIN : STARTUP_SCRIPT;
}

int script_file_read(struct command_line line, char *const environment[], bool finds_rivals, struct script *script,
		     struct error *error)
{
	struct invocation invocation = { 0 };
	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	if (!out)
		return error_set(error, "memory has run out");

	/* What follows a shell's -c is a line of its own. */
	for (int i = 0; i < line.count; i++)
		fprintf(out, "%s%c", line.words[i], fnmatch("-*c", line.words[i], 0) == 0 ? '\n' : ' ');
	size_t line_length = (size_t)ftell(out);
	int result =
		copy_scripts(line, text_variable(environment, "PATH"), out, &invocation.scripts, script, error);

	if (fclose(out) != 0)
		result = error_set(error, "memory has run out");
	if (result == 0) {
		error_set(error, "its script could not be searched");
		guess(text, script);
		invocation.startup = startup_of(line, text);
		invocation.line = text;
		text[line_length] = '\0';
		if (finds_rivals)
			rivals_find(&invocation, environment, script, error);
	}
	free(invocation.scripts.items);
	free(text);
	return result;
}
