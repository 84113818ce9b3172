#include "settings/script_file.h"

#include <string.h>

#include "settings/statement.h"
#include "util/text.h"

#define CONTAINER_RUNTIME "@(apptainer|singularity|enroot|podman?(-hpc)|docker|nerdctl|shifter|sarus|ch-run)"
#define RUNS_NO_CONTAINER                                                                                          \
	"@(--version|--help|version|help|build|pull|push|import|create|inspect|images|cache|login)"
#define ONLY_NAMES "@(module|ml|spack|conda|echo|printf|which|type|mkdir|rm|ls|export)"
#define CLEANING_OPTION "@(--cleanenv|--containall|--compat|-*([a-z])[eC]*([a-z]))"
#define SHOWING "@(?(e)grep|sed|awk|printenv|print)"
#define LIBRARY_CHANGER                                                                                            \
	"@(module|ml|source|.|spack|conda|activate|uenv|LD_LIBRARY_PATH|LD_PRELOAD|NCCL_@(NET_PLUGIN|COLLNET_"     \
	"ENABLE))"
#define MEMLOCK_OPTION "@(-*([a-zA-Z])l*([SH])|memorylocked|--memlock)"
#define MEMLOCK_VALUE "@(unlimited|hard|[0-9*]*)"

/* Python's commands stand in strings and lists, so words are split further than a shell would split them. */
#define BREAKS " \t\n=:,;()[]{}"

#define LONGEST_LEAD 200 /* of a command, before a variable's name */

bool script_file_is_prompt(struct command_line line)
{
	for (int i = 1; i < line.count; i++)
		if (line.words[i][0] != '-')
			return false;
	return line.count > 0 && user_file_is_one_of(line.words[0], SHELLS);
}

static const char *line_start(const char *text, const char *at)
{
	const char *end = memrchr(text, '\n', (size_t)(at - text));

	return end ? end + 1 : text;
}

static bool is_comment(const char *line, const char *comment)
{
	return text_after(line + strspn(line, " \t"), comment);
}

void script_file_find_conflicts(const char *text, const char *comment, struct script *script)
{
	for_each_conflict(conflict) {
		const char *name = variable_short_name(conflict->name);

		for (const char *at = text; (at = strstr(at, name)); at += strcspn(at, "\n"))
			script->sets_conflict[conflict->with] |= !is_comment(line_start(text, at), comment);
	}
}

/* $NAME, getenv("NAME") and "echo NAME=$NAME" only read it. ${NAME:=a} and "echo NAME=a >file" may set it. */
static bool is_only_read(const char *line, const char *name, const char *after)
{
	const char *start = name;
	struct path lead, word;

	while (start > line && name - start < LONGEST_LEAD && !strchr(";&", start[-1]) && !text_after(start, "||"))
		start--;
	text_format(lead.text, PATH_MAX, "%.*s", (int)(name - start), start);
	if (user_file_is(lead.text, "*$?({)"))
		return !text_after(after, "=") && !text_after(after, ":=");
	bool is_written = *after == '=' && after[1] != '$' && memchr(after, '>', strcspn(after, ";\n"));

	for (const char *rest = lead.text; user_file_next(&rest, " \t|('\"`", "", &word);)
		if (user_file_is(basename(word.text), "@(" SHOWING "|#)") ||
		    (user_file_is(basename(word.text), "@(echo|printf)") && !is_written &&
		     !strstr(rest, "export") && !text_after(rest, " -v")))
			return true;
	return user_file_is(lead.text, "*get?(env)[(]?");
}

void script_file_find_assignments(const char *text, const char *comment, struct script *script)
{
	for (enum variable variable = 0; variable < VAR_COUNT; variable++) {
		const char *name = variable_table[variable].name;
		size_t length = strlen(name);

		for (const char *at = text; !script->assigns[variable] && (at = strstr(at, name)); at += length) {
			const char *line = line_start(text, at);

			script->assigns[variable] = strspn(at + length, NAME_LETTERS) == 0 &&
						    !is_comment(line, comment) &&
						    !is_only_read(line, at, at + length);
		}
	}
	script->assigns[VAR_NCCL_FILE] |= strstr(text, "/.nccl.conf") != NULL; /* which it may be about to write */
}

/* A runtime counts if anything follows it but a command that runs no container. So does "$runtime -q exec". */
bool script_file_find_container(const struct strings *command, struct script *script)
{
	bool is_found = false, follows_runtime = false, follows_unknown = false, may_clean = false;
	struct path part;

	if (user_file_is(command->items, ONLY_NAMES))
		return false;
	for_each_string(word, command) {
		if (!is_found && user_file_is(word, "-*c"))
			break; /* a shell's commands follow, which are searched one by one */
		for (const char *rest = word; user_file_next(&rest, BREAKS, "", &part);) {
			const char *name = basename(part.text);

			is_found |= follows_runtime && !user_file_is(name, RUNS_NO_CONTAINER);
			is_found |= follows_unknown && user_file_is(name, "@(exec|run)");
			script->cleans_environment |= is_found && may_clean && user_file_is(name, CLEANING_OPTION);
			follows_runtime = user_file_is(name, CONTAINER_RUNTIME);
			follows_unknown = strcmp(name, UNKNOWN) == 0 || (follows_unknown && word[0] == '-');
			is_found |= follows_runtime &&
				    strcmp(rest, ",") == 0; /* a Python list goes on in the next line */
			may_clean = user_file_is(name, "@(apptainer|singularity)") ||
				    (may_clean && !user_file_is(name, "*.@(sif|simg)"));
		}
	}
	script->enters_container |= is_found;
	return is_found;
}

void script_file_guess(const struct strings *command, struct script *script)
{
	bool sets_limits = false, follows_memlock = false;
	struct path part;

	for_each_string(word, command) {
		for (const char *rest = word; user_file_next(&rest, BREAKS, "", &part);) {
			const char *name = basename(part.text);

			/* Sites' wrappers have names such as mympirun. */
			script->names_launcher |= user_file_is_one_of(name, MPI_LAUNCHERS) ||
						  strstr(name, "mpirun") || strstr(name, "mpiexec");
			script->names_ssh |= user_file_is(name, "@(ssh|rsh|^slurm)");
			script->changes_libraries |= user_file_is(name, LIBRARY_CHANGER);
			script->raises_memlock |= follows_memlock && user_file_is(name, MEMLOCK_VALUE);
			follows_memlock = sets_limits && user_file_is(name, MEMLOCK_OPTION);
			sets_limits |= user_file_is(name, "?(u|pr)limit");
		}
	}
}
