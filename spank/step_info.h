/* What a step's environment and Slurm say about it. All of it is the user's to forge, and it affects only them. */
#pragma once

#include <slurm/spank.h>
#include <stdbool.h>

#include "settings/script_file.h"
#include "steer/admission.h"

enum step_kind {
	KIND_TASKS, /* srun's */
	KIND_BATCH,
	KIND_INTERACTIVE,
	KIND_EXTERN,
	KIND_CHECK, /* ours, on the nodes of a job whose script has failed */
};

enum step_kind step_info_kind(spank_t spank, uint32_t step);

/* The step's environment. Any change to it makes the result invalid. */
char *const *step_info_environment(spank_t spank);

struct command_line step_info_command_line(spank_t spank);

/* Of the step's job. */
bool step_info_has_several_nodes(spank_t spank);

/* Whether the step is a shell that takes its commands from the user. */
bool step_info_is_prompt(spank_t spank, enum step_kind kind);

/* Whether the step is one in which mpirun is run, rather than a job's ranks. */
bool step_info_launches(spank_t spank, enum step_kind kind, const struct script *script);

/* Whether the step is Open MPI's daemon, whose output mpirun throws away. */
bool step_info_is_mpi_daemon(spank_t spank);

/* Fills in what the step starts with, but for the mode. */
void step_info_describe(spank_t spank, enum step_kind kind, struct gate_step *step);

/* Adds what its script may make of that. */
void step_info_allow_for(spank_t spank, const struct script *script, struct gate_step *step);
