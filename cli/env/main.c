#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/common/command.h"
#include "settings/job_files.h"
#include "state/record_file.h"
#include "steer/job.h"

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
static void unset(const char *name)
{
	printf("unset %s\n", name);
	unsetenv(name);
}

/* Returns a bit for each purpose that the inherited variables had. */
static unsigned drop_inherited(void)
{
	unsigned purposes = 0;

	for (enum variable variable = 0; variable < VAR_COUNT; variable++) {
		if (steer_job_inherits(environ, variable)) {
			unset(variable_table[variable].name);
			purposes |= 1U << variable_table[variable].purpose;
		}
	}
	if (getenv(MARK_VARIABLE))
		unset(MARK_VARIABLE);
	return purposes;
}

/* Run in a job, it must neither lift strict's ban on TCP nor give mpirun a list to copy to the other nodes. */
static struct steer_job describe_shell(unsigned inherited)
{
	const char *nodes = getenv("SLURM_JOB_NUM_NODES");
	bool is_script = nodes && text_number(nodes, 10) > 1 && !getenv("SLURM_STEP_ID");

	/* A rank on mpirun's own node has the script's variables, but launches nothing. */
	bool is_rank = getenv("OMPI_COMM_WORLD_RANK") != NULL;
	bool launches = !is_rank && (is_script || inherited & 1U << PURPOSE_CARRIER);
	bool strict = inherited & 1U << PURPOSE_NO_TCP;

	return (struct steer_job){
		.user.environment = environ,
		.mode = strict ? MODE_STRICT : MODE_AUTO,
		.multi_node = launches || strict,
		.launches = launches,
		.tune_file = TUNE_FILE,
		.ucx_folder = UCX_FOLDER,
		.nccl_file = NCCL_FILE,
	};
}

static void print_exports(const struct steer_job *job, const struct record *record)
{
	struct steer_choice choice = { 0 };

	steer_job_choose(job, &record->variables, &choice);
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (choice.variables.values[variable])
			print_export(variable_table[variable].name, choice.variables.values[variable]);
	if (choice.mark[0])
		print_export(MARK_VARIABLE, choice.mark);
	variable_clear_all(&choice.variables);
}

/* Advice goes to stderr, since stdout is for eval. */
static int print(const struct check *check, const struct arguments *arguments)
{
	const struct record *record = &check->record;
	bool had_nccl_net = steer_job_inherits(environ, VAR_NCCL_NET);
	bool lacked_nccl_file = getenv(MARK_VARIABLE) && !steer_job_inherits(environ, VAR_NCCL_FILE);
	struct steer_job job = describe_shell(drop_inherited());
	unsigned steered = variable_libraries(&record->variables, steer_job_bans_tcp(&job));
	struct job_files_request request = {
		.environment = environ,
		.libraries = steered | gid_index_libraries(record, &job),
		.finds_nccl_plugin = had_nccl_net,
	};
	struct admission admission = { 0 };
	struct job_files files;
	struct error error;
	bool is_read = job_files_read(&request, &files, &error) == 0;

	/* The plugin may have left out NCCL_NET or NCCL's file because of the script, which we cannot see. */
	job.user.script.changes_libraries = !had_nccl_net;
	job.user.script.sets_conflict[VAR_NCCL_FILE] = lacked_nccl_file;
	job.user.files = &files.user;
	job.site = &files.site;
	if (is_read)
		print_exports(&job, record);
	else if (steered)
		fprintf(stderr, "ib-check: %s: this shell is not steered, as %s\n", record->node, error.text);
	gid_index_advise(record, &job, &admission);
	for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
		if (admission.topics & 1U << topic)
			fprintf(stderr, "ib-check: %s: %s\n", record->node, admission.lines[topic]);
	job_files_clear(&files);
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
