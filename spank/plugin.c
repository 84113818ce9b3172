/*
 * The SPANK hooks. Each returns success whatever happens, because Slurm answers most failures with a drain. There
 * is no job_prolog hook: a crash in one drains too, and with PrologFlags=RunInJob it is never called.
 */
#include <slurm/spank.h>
#include <stdlib.h>

#include "option.h"
#include "state/conf_path.h"
#include "step.h"
#include "step_exit.h"

SPANK_PLUGIN(ibcheck, 1)

/* Newer headers declare these, and older ones do not. */
// NOLINTBEGIN(readability-redundant-declaration)
extern spank_f slurm_spank_init, slurm_spank_init_post_opt, slurm_spank_user_init, slurm_spank_task_init,
	slurm_spank_task_exit;
// NOLINTEND(readability-redundant-declaration)

int slurm_spank_init(spank_t spank, int argc, char **argv)
{
	if (spank_context() == S_CTX_SLURMD)
		conf_path_save(getenv("SLURM_CONF"));
	else if (spank_context() != S_CTX_JOB_SCRIPT)
		option_register(spank, argc, argv);
	if (spank_context() == S_CTX_REMOTE)
		step_look_early(spank);
	return ESPANK_SUCCESS;
}

int slurm_spank_init_post_opt(spank_t spank, int argc, char **argv)
{
	if (spank_context() == S_CTX_REMOTE) {
		step_prepare(spank);
		step_exit_watch(spank);
	} else {
		option_send(spank);
	}
	return ESPANK_SUCCESS;
}

int slurm_spank_user_init(spank_t spank, int argc, char **argv)
{
	step_start(spank);
	return ESPANK_SUCCESS;
}

/* The one way to refuse that drains nothing, works under `optional`, and ends non-zero on every release. */
int slurm_spank_task_init(spank_t spank, int argc, char **argv)
{
	if (step_is_refused())
		_Exit(EXIT_FAILURE);
	return ESPANK_SUCCESS;
}

int slurm_spank_task_exit(spank_t spank, int argc, char **argv)
{
	step_exit_check(spank);
	return ESPANK_SUCCESS;
}
