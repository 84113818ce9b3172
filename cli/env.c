#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "command.h"
#include "steer/job.h"
#include "store/settings.h"

static void print_export(const char *name, const char *value)
{
	printf("export %s='", name);
	for (; *value; value++)
		if (*value == '\'')
			fputs("'\\''", stdout);
		else
			putchar(*value);
	puts("'");
}

static void drop(const char *name)
{
	printf("unset %s\n", name);
	unsetenv(name);
}

static void drop_inherited(void)
{
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (steer_job_inherits(environ, variable))
			drop(variable_table[variable].name);
	if (getenv(MARK_VARIABLE))
		drop(MARK_VARIABLE);
}

static int print(const struct check *check, const struct arguments *arguments)
{
	struct variables chosen = { 0 };
	struct record record = { 0 };
	char mark[MARK_SIZE];

	check_record(check, &record);
	drop_inherited();
	steer_job_choose(&(struct steer_job){ .surroundings = { environ, settings_find } }, &record.variables,
			 &chosen, mark);
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (chosen.values[variable])
			print_export(variable_table[variable].name, chosen.values[variable]);
	if (mark[0])
		print_export(MARK_VARIABLE, mark);
	variable_clear_all(&chosen);
	record_clear(&record);
	return EXIT_SUCCESS;
}

static int run(const struct arguments *arguments)
{
	return command_with_check(arguments, print);
}

const struct command env_command = {
	.name = "env",
	.summary = "print the exports that a job would get here",
	.details =
		"Prints, for a POSIX shell, the variables that a job would get on this node: for ssh sessions and\n"
		"launchers that bypass Slurm. They hold for this node only. Your own variables are left alone.\n",
	.examples = "  eval \"$(ib-check env)\"\n",
	.options = TAKES_NODE_OPTIONS,
	.run = run,
};
