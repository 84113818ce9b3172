#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "command.h"
#include "steer/job.h"
#include "store/record_file.h"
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

/* Changes our own environment too, so that it is the one that the shell will have. */
static void set(const char *name, const char *value)
{
	if (value) {
		print_export(name, value);
		setenv(name, value, 1);
	} else {
		printf("unset %s\n", name);
		unsetenv(name);
	}
}

/* Returns a bit for each purpose that the inherited variables had. */
static unsigned drop_inherited(void)
{
	struct variables users = { 0 };
	unsigned inherited = steer_job_inherited(environ, &users), purposes = 0;

	for (enum variable variable = 0; variable < VAR_COUNT; variable++) {
		if (inherited & 1U << variable) {
			set(variable_table[variable].name, users.values[variable]);
			purposes |= 1U << variable_table[variable].purpose;
		}
	}
	if (getenv(MARK_VARIABLE))
		set(MARK_VARIABLE, NULL);
	variable_clear_all(&users);
	return purposes;
}

/* Run in a job, it must neither lift strict's ban on TCP nor give mpirun a list to copy to the other nodes. */
static struct steer_job describe_shell(unsigned inherited)
{
	const char *nodes = getenv("SLURM_JOB_NUM_NODES");
	bool is_script = nodes && text_number(nodes, 10) > 1 && !getenv("SLURM_STEP_ID");
	bool launches = is_script || inherited & 1U << PURPOSE_CARRIER, strict = inherited & 1U << PURPOSE_NO_TCP;

	return (struct steer_job){
		.mode = strict ? MODE_STRICT : MODE_AUTO,
		.multi_node = launches || strict,
		.launches = launches,
		.tune_file = TUNE_FILE,
		.ucx_folder = UCX_FOLDER,
	};
}

static int print(const struct check *check, const struct arguments *arguments)
{
	struct steer_job job = describe_shell(drop_inherited());
	struct variables chosen = { 0 };
	unsigned libraries = variable_libraries(&check->record.variables, steer_job_bans_tcp(&job));
	struct settings site, users;
	char mark[MARK_SIZE];

	settings_read(NULL, libraries, &site);
	settings_read(environ, libraries, &users);
	job.site = &site;
	job.user = (struct choices){ .files = &users, .environment = environ };
	steer_job_choose(&job, &check->record.variables, &chosen, mark);
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (chosen.values[variable])
			print_export(variable_table[variable].name, chosen.values[variable]);
	if (mark[0])
		print_export(MARK_VARIABLE, mark);
	variable_clear_all(&chosen);
	variable_clear_all(&site.variables);
	variable_clear_all(&users.variables);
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
