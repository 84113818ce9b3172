/* What the plugin's files share. plugin.c has the hooks, which call the rest in the order of a step's life. */
#pragma once

#include <slurm/spank.h>

#include "settings/job_files.h"
#include "state/job_file.h"
#include "steer/job.h"

#define LINE_SIZE 4096

enum step_kind {
	KIND_TASKS, /* srun's */
	KIND_BATCH,
	KIND_INTERACTIVE,
	KIND_EXTERN,
	KIND_CHECK, /* ours: see CHECK_STEP_PROGRAM */
};

/* The one step that this slurmstepd serves. */
extern struct step {
	uint32_t job, id;
	enum step_kind kind;
	struct mode mode;
	bool prepared, refused;
	bool has_container_option;
	bool is_mpi_daemon; /* Open MPI's. mpirun throws its output away, so its lines go through the controller */
	struct record record;
	struct job_file job_file; /* opened as root, for use after the user's ids have been taken */
} step;

/* option.c: --ib-check, on its way from sbatch, salloc or srun to the prolog and the steps. */
void option_register(spank_t spank, int argc, char **argv);
void option_send(spank_t spank);
struct mode option_receive(spank_t spank, const char *prologs);
int64_t option_hold(void);

/* launcher.c: mpirun's command line, on its way from srun to the step of mpirun's daemons. */
void launcher_send(void);

/* step.c: all that the step has the worker do. */
void step_prepare(spank_t spank);
void step_tell(const char *text);
void step_refuse(const char *why);
bool step_wait_for_prologs(spank_t spank);
void step_check_exit(spank_t spank);

/* steering.c: the step's variables, and whether its tasks may start. */
void steering_look_early(spank_t spank);
void steering_apply(spank_t spank);
void steering_yield_to_image(spank_t spank);

/* step_info.c: what Slurm and the step's environment say. The user can forge it, which affects only them. */
enum step_kind step_info_kind(spank_t spank);
char *const *step_info_environment(spank_t spank);
struct command_line step_info_command_line(spank_t spank);
bool step_info_runs(spank_t spank, const char *programs);
bool step_info_is_prompt(spank_t spank);
bool step_info_launches(spank_t spank, const struct script *script);
bool step_info_has_several_nodes(spank_t spank);
struct admission_step step_info_describe(spank_t spank);
void step_info_allow_for(spank_t spank, const struct script *script, struct admission_step *info);
