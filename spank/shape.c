#include "shape.h"

#include <slurm/slurm.h>
#include <string.h>
#include <sys/resource.h>

#include "util/macros.h"

enum step_kind shape_kind(uint32_t step)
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

char *const *shape_environment(spank_t spank)
{
	static char *const none[] = { NULL };
	char **environment = NULL;

	spank_get_item(spank, S_JOB_ENV, &environment);
	return environment ? environment : none;
}

static bool is_several(char *const environment[], const char *name)
{
	const char *value = text_variable(environment, name);

	return value && text_number(value, 10) > 1;
}

/* Open MPI's mpirun starts its own node's ranks itself, so with two nodes its step has only the other one. */
static bool is_mpi_daemon(spank_t spank)
{
	char **argv = NULL;
	int argc = 0;

	if (spank_get_item(spank, S_JOB_ARGV, &argc, &argv) != ESPANK_SUCCESS || argc < 1)
		return false;
	return strcmp(basename(argv[0]), "orted") == 0 || strcmp(basename(argv[0]), "prted") == 0;
}

/* The submitter's limit, where Slurm propagates it, may be applied only after our hooks have run. */
static uint64_t memlock(char *const environment[])
{
	const char *propagated = text_variable(environment, "SLURM_RLIMIT_MEMLOCK");
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };

	getrlimit(RLIMIT_MEMLOCK, &limit);
	if (!propagated)
		return limit.rlim_cur;

	/* "U" marks --propagate, and "unlimited" is a number too large to read. */
	int64_t asked = text_number(propagated + (*propagated == 'U'), 10);
	return asked < 0 ? limit.rlim_max : MIN((uint64_t)asked, limit.rlim_max);
}

void shape_describe(spank_t spank, enum step_kind kind, struct gate_step *step)
{
	char *const *environment = shape_environment(spank);
	uint32_t nodes = 1;

	spank_get_item(spank, S_JOB_NNODES, &nodes);
	step->is_batch = kind == KIND_BATCH;
	step->multi_node_step =
		kind == KIND_TASKS &&
		(nodes > 1 || is_several(environment, "SLURM_STEP_NUM_NODES") || is_mpi_daemon(spank));
	step->multi_node_job = step->multi_node_step || is_several(environment, "SLURM_JOB_NUM_NODES") ||
			       is_several(environment, "SLURM_HET_SIZE");
	step->memlock = memlock(environment);
	step->library_path = text_variable(environment, "LD_LIBRARY_PATH");
}
