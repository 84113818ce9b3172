#include "step_info.h"

#include <regex.h>
#include <slurm/slurm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "util/macros.h"

#define SCRIPT_LIMIT (4 << 20) /* Slurm's own, by default */

#define MPI_DAEMONS "orted,prted"
#define MPI_LAUNCHERS "mpirun,mpiexec,orterun,prterun,oshrun"
#define SHELLS "sh,bash,dash,ksh,zsh,csh,tcsh,fish"
#define RAISING_MEMLOCK "(ulimit( +-[SH])* +-[SH]*l|limit +memorylocked) +(unlimited|hard|[0-9$\"])"

enum step_kind step_info_kind(uint32_t step)
{
	switch (step) {
	case SLURM_BATCH_SCRIPT:
		return KIND_BATCH;
	case SLURM_INTERACTIVE_STEP:
		return KIND_INTERACTIVE;
	case SLURM_EXTERN_CONT:
		return KIND_EXTERN;
	default:
		return KIND_TASKS;
	}
}

char *const *step_info_environment(spank_t spank)
{
	static char *const none[] = { NULL };
	char **environment = NULL;

	spank_get_item(spank, S_JOB_ENV, &environment);
	return environment ? environment : none;
}

struct command_line {
	int count;
	char **words;
};

static struct command_line command_line(spank_t spank)
{
	struct command_line line = { 0 };

	spank_get_item(spank, S_JOB_ARGV, &line.count, &line.words);
	return line;
}

/* Whether the program is one of a list, whatever its folder and its suffix: "/usr/bin/mpiexec.hydra". */
static bool runs_one_of(struct command_line line, const char *programs)
{
	const char *name = line.count > 0 ? basename(line.words[0]) : "";

	return text_list_has(programs, name, strcspn(name, "."));
}

static void copy_script(const char *path, FILE *out)
{
	struct stat status;
	char *line = NULL, start[3];
	size_t size = 0;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || status.st_size > SCRIPT_LIMIT)
		return;
	FILE *script = fopen(path, "re");
	if (!script)
		return;
	if (fgets(start, sizeof(start), script) && strcmp(start, "#!") == 0)
		while (getline(&line, &size, script) > 0)
			if (line[strspn(line, " \t")] != '#')
				fputs(line, out);
	free(line);
	fclose(script);
}

char *step_info_command(spank_t spank)
{
	struct command_line line = command_line(spank);
	char *text = NULL;
	size_t length;
	FILE *out = line.count > 0 ? open_memstream(&text, &length) : NULL;

	if (!out)
		return NULL;
	for (int i = 0; i < line.count; i++)
		fprintf(out, "%s ", line.words[i]);
	copy_script(line.words[0], out);
	fclose(out);
	return text;
}

/* "srun --pty bash -l" is an interactive step in all but name. */
static bool is_prompt(struct command_line line)
{
	for (int i = 1; i < line.count; i++)
		if (line.words[i][0] != '-')
			return false;
	return runs_one_of(line, SHELLS);
}

bool step_info_launches(spank_t spank, enum step_kind kind, const char *command)
{
	struct command_line line = command_line(spank);
	uint32_t tasks = 0;

	if (kind != KIND_TASKS || runs_one_of(line, MPI_LAUNCHERS) || is_prompt(line))
		return true;
	spank_get_item(spank, S_JOB_TOTAL_TASK_COUNT, &tasks);
	return tasks == 1 && command && !step_info_is_mpi_daemon(spank) &&
	       (strstr(command, "mpirun") || strstr(command, "mpiexec"));
}

bool step_info_is_mpi_daemon(spank_t spank)
{
	return runs_one_of(command_line(spank), MPI_DAEMONS);
}

static bool is_several(char *const environment[], const char *name)
{
	const char *value = text_variable(environment, name);

	return value && text_number(value, 10) > 1;
}

/* Inside a step, Slurm overwrites the job's count of nodes with the step's, but keeps its list of them. */
static bool has_several_nodes(char *const environment[])
{
	const char *nodes = text_variable(environment, "SLURM_JOB_NODELIST");

	return is_several(environment, "SLURM_JOB_NUM_NODES") || is_several(environment, "SLURM_HET_SIZE") ||
	       (nodes && strpbrk(nodes, ",["));
}

static bool raises_memlock(spank_t spank)
{
	char *command = step_info_command(spank);
	bool found = false;
	regex_t pattern;

	if (command && regcomp(&pattern, RAISING_MEMLOCK, REG_EXTENDED | REG_NOSUB) == 0) {
		found = regexec(&pattern, command, 0, NULL, 0) == 0;
		regfree(&pattern);
	}
	free(command);
	return found;
}

/* The submitter's limit, where Slurm propagates it, is applied only after our hooks have run. */
static uint64_t memlock(spank_t spank, bool matters)
{
	const char *propagated = text_variable(step_info_environment(spank), "SLURM_RLIMIT_MEMLOCK");
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };

	getrlimit(RLIMIT_MEMLOCK, &limit);
	if (propagated) {
		/* "U" marks --propagate, and "unlimited" is a number too large to read. */
		int64_t asked = text_number(propagated + (*propagated == 'U'), 10);

		limit.rlim_cur = asked < 0 ? limit.rlim_max : MIN((uint64_t)asked, limit.rlim_max);
	}
	return matters && limit.rlim_cur < LEAST_MEMLOCK && raises_memlock(spank) ? limit.rlim_max : limit.rlim_cur;
}

void step_info_describe(spank_t spank, enum step_kind kind, struct gate_step *step)
{
	char *const *environment = step_info_environment(spank);
	uint32_t nodes = 1;

	spank_get_item(spank, S_JOB_NNODES, &nodes);
	bool spans = kind == KIND_TASKS && (nodes > 1 || is_several(environment, "SLURM_STEP_NUM_NODES"));
	step->is_batch = kind == KIND_BATCH;
	step->multi_node_job = spans || has_several_nodes(environment);

	/* Open MPI's mpirun starts its own node's ranks itself, so of two nodes its step has only one. */
	step->multi_node_step = spans || (step->multi_node_job && step_info_is_mpi_daemon(spank));
	step->memlock = memlock(spank, step->multi_node_job);
	step->library_path = text_variable(environment, "LD_LIBRARY_PATH");
}
