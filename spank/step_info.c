#include <slurm/slurm.h>
#include <sys/resource.h>

#include "plugin.h"

static bool is_check(struct command_line line)
{
	return line.count >= 2 && strcmp(line.words[0], CHECK_STEP_PROGRAM) == 0 &&
	       strcmp(line.words[1], CHECK_STEP_ARGUMENT) == 0;
}

enum step_kind step_info_kind(spank_t spank)
{
	switch (step.id) {
	case SLURM_BATCH_SCRIPT:
		return KIND_BATCH;
	case SLURM_INTERACTIVE_STEP:
		return KIND_INTERACTIVE;
	case SLURM_EXTERN_CONT:
		return KIND_EXTERN;
	default:
		return is_check(step_info_command_line(spank)) ? KIND_CHECK : KIND_TASKS;
	}
}

/* Any change to the step's environment makes the result invalid. */
char *const *step_info_environment(spank_t spank)
{
	static char *const none[] = { NULL };
	char **environment = NULL;

	spank_get_item(spank, S_JOB_ENV, &environment);
	return environment ? environment : none;
}

struct command_line step_info_command_line(spank_t spank)
{
	struct command_line line = { 0 };

	spank_get_item(spank, S_JOB_ARGV, &line.count, &line.words);
	return line;
}

bool step_info_runs(spank_t spank, const char *programs)
{
	struct command_line line = step_info_command_line(spank);

	return line.count > 0 && user_file_is_one_of(line.words[0], programs);
}

/* "srun --pty bash -l" is an interactive step in all but name. */
bool step_info_is_prompt(spank_t spank)
{
	return step.kind == KIND_INTERACTIVE || script_file_is_prompt(step_info_command_line(spank));
}

/* Whether the step is one in which mpirun is run, rather than a job's ranks. */
bool step_info_launches(spank_t spank, const struct script *script)
{
	uint32_t tasks = 0;

	if (step.kind != KIND_TASKS || step_info_runs(spank, MPI_LAUNCHERS) || step_info_is_prompt(spank))
		return true;
	spank_get_item(spank, S_JOB_TOTAL_TASK_COUNT, &tasks);
	return tasks == 1 && script->names_launcher && !step.is_mpi_daemon;
}

static bool is_several(char *const environment[], const char *name)
{
	const char *value = text_variable(environment, name);

	return value && text_number(value, 10) > 1;
}

/* Inside a step, Slurm overwrites the job's count of nodes with the step's, but keeps its list of them. */
bool step_info_has_several_nodes(spank_t spank)
{
	char *const *environment = step_info_environment(spank);
	const char *nodes = text_variable(environment, "SLURM_JOB_NODELIST");

	return is_several(environment, "SLURM_JOB_NUM_NODES") || is_several(environment, "SLURM_HET_SIZE") ||
	       (nodes && strpbrk(nodes, ",["));
}

/* The submitter's limit, where Slurm propagates it, is applied only after our hooks have run. */
static struct rlimit memlock(spank_t spank)
{
	const char *propagated = text_variable(step_info_environment(spank), "SLURM_RLIMIT_MEMLOCK");
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };

	getrlimit(RLIMIT_MEMLOCK, &limit);
	if (propagated) {
		/* "U" marks --propagate, and "unlimited" is a number too large to read. */
		int64_t asked = text_number(propagated + (*propagated == 'U'), 10);

		limit.rlim_cur = asked < 0 ? limit.rlim_max : MIN((uint64_t)asked, limit.rlim_max);
	}
	return limit;
}

/* What the step starts with. */
struct admission_step step_info_describe(spank_t spank)
{
	char *const *environment = step_info_environment(spank);
	uint32_t nodes = 1;

	spank_get_item(spank, S_JOB_NNODES, &nodes);
	bool spans = step.kind == KIND_TASKS && (nodes > 1 || is_several(environment, "SLURM_STEP_NUM_NODES"));
	bool multi_node_job = spans || step_info_has_several_nodes(spank);

	return (struct admission_step){
		.mode = step.mode.kind,
		.is_batch = step.kind == KIND_BATCH,
		.multi_node_job = multi_node_job,
		/* Open MPI's mpirun starts its own node's ranks itself, so of two nodes its step has only one. */
		.multi_node_step = spans || (multi_node_job && step.is_mpi_daemon),
		.memlock = memlock(spank).rlim_cur,
		.library_path = text_variable(environment, "LD_LIBRARY_PATH"),
	};
}

/* Adds what the step's script may change of that. */
void step_info_allow_for(spank_t spank, const struct script *script, struct admission_step *info)
{
	uint64_t hard_limit = memlock(spank).rlim_max;

	if (script->raises_memlock)
		info->memlock = hard_limit;
	info->may_raise_memlock = !script->is_absent && hard_limit >= LEAST_MEMLOCK;
	info->may_change_libraries = script->changes_libraries;
}
