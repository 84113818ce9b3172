/*
 * The SPANK hooks. Each returns success whatever happens, because Slurm answers most failures with a drain. There
 * is no job_prolog hook: a crash in one drains too, and with PrologFlags=RunInJob it is never called.
 */
#include "plugin.h"

#include "state/conf_path.h"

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
		steering_look_early(spank);
	return ESPANK_SUCCESS;
}

int slurm_spank_init_post_opt(spank_t spank, int argc, char **argv)
{
	if (spank_context() == S_CTX_REMOTE) {
		step_prepare(spank);
	} else {
		option_send(spank);
		launcher_send();
	}
	return ESPANK_SUCCESS;
}

int slurm_spank_user_init(spank_t spank, int argc, char **argv)
{
	steering_apply(spank);
	return ESPANK_SUCCESS;
}

/* The one way to refuse that drains nothing, works under `optional`, and ends non-zero on every release. */
int slurm_spank_task_init(spank_t spank, int argc, char **argv)
{
	if (step.refused || !step_wait_for_prologs(spank))
		_Exit(EXIT_FAILURE);
	steering_yield_to_image(spank);
	return ESPANK_SUCCESS;
}

int slurm_spank_task_exit(spank_t spank, int argc, char **argv)
{
	step_check_exit(spank);
	return ESPANK_SUCCESS;
}
