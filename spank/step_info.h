/* What a step's environment and Slurm say about it. All of it is the user's to forge, and it affects only them. */
#pragma once

#include <slurm/spank.h>
#include <stdbool.h>

#include "steer/gate.h"

enum step_kind {
	KIND_TASKS, /* srun's */
	KIND_BATCH,
	KIND_INTERACTIVE,
	KIND_EXTERN,
};

enum step_kind step_info_kind(uint32_t step);

/* The step's environment. Any change to it makes the result invalid. */
char *const *step_info_environment(spank_t spank);

/*
 * The step's command line and, if it runs a script, that script's lines without its
 * comments. For the caller to free.
 */
char *step_info_command(spank_t spank);

/* Whether the step is one in which mpirun is run, rather than a job's ranks. `command` may be NULL. */
bool step_info_launches(spank_t spank, enum step_kind kind, const char *command);

/* Whether the step is Open MPI's daemon, whose output mpirun throws away. */
bool step_info_is_mpi_daemon(spank_t spank);

/* Fills in all but the mode. */
void step_info_describe(spank_t spank, enum step_kind kind, struct gate_step *step);
