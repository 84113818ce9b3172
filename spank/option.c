#include <stdlib.h>

#include "plugin.h"

#define INHERITED_VARIABLE "SLURM_SPANK_" MODE_VARIABLE
#define SLURMS_VARIABLE "_SLURM_SPANK_OPTION_ibcheck_ib_check" /* in which Slurm itself carries the option */

static struct plugin_arguments site = { .hold = HOLD_UNSET };
static struct mode given;
static bool is_given;

/* On a node the value may be forged, and a refusal there would only be logged. */
static int take_option(int id, const char *value, int remote)
{
	struct mode mode = site.mode;
	struct error error;

	if (mode_parse(value, &mode, &error) == 0) {
		given = mode;
		is_given = true;
	} else if (!remote) {
		slurm_error("--ib-check: %s", error.text);
		return -1;
	}
	return 0;
}

/*
 * sbatch and salloc make a new job, which must not take the mode of the job that they are run in. Our own variable
 * shows that Slurm's came from there, and not from a user who gives the option through the environment.
 */
static void drop_outer_jobs_mode(void)
{
	if (!getenv(INHERITED_VARIABLE))
		return;
	unsetenv(INHERITED_VARIABLE);
	unsetenv(SLURMS_VARIABLE);
	unsetenv("SLURM_SPANK_" SLURMS_VARIABLE);
}

/* Also takes the plugin's arguments from plugstack.conf. */
void option_register(spank_t spank, int argc, char **argv)
{
	static struct spank_option option = {
		.name = "ib-check",
		.arginfo = "MODE[,requeue[,hang=TIME]][,verbose]",
		.usage = "auto: steer MPI around bad RDMA ports; strict: also run only on nodes with sound links, "
			 "and never over TCP; off: leave the job's environment alone; requeue: restart a batch job "
			 "that fails after a link fault; hang=TIME: or that then sends nothing for TIME",
		.has_arg = 1,
		.cb = take_option,
	};
	struct error error;

	if (spank_context() == S_CTX_ALLOCATOR)
		drop_outer_jobs_mode();
	for (int i = 0; i < argc; i++)
		if (mode_parse_argument(argv[i], &site, &error) < 0)
			slurm_error("ib-check: plugstack.conf: %s", error.text);
	spank_option_register(spank, &option);
}

/* In a client: passes the mode on. An inner srun keeps its job's mode, and does not take the site's default. */
void option_send(spank_t spank)
{
	struct mode jobs = { 0 };

	mode_parse(getenv(INHERITED_VARIABLE), &jobs, IGNORED);
	if (spank_context() == S_CTX_LOCAL && given.hang && given.hang != jobs.hang)
		slurm_error("ib-check: hang= has no effect on a step; give it to sbatch");
	if (is_given || site.mode.kind != MODE_AUTO || site.mode.requeue)
		spank_job_control_setenv(spank, MODE_VARIABLE, mode_spelling(is_given ? given : site.mode).text,
					 is_given);
}

/* In a step: its mode. `prologs` is what the prolog saw, if that can stand for this step, and otherwise empty. */
struct mode option_receive(spank_t spank, const char *prologs)
{
	const char *inherited = text_variable(step_info_environment(spank), INHERITED_VARIABLE);
	struct mode mode = site.mode;

	if (is_given)
		return given;

	/* With --export=NONE, 22.05 shows the option to the prolog alone. Put it back for the script's steps. */
	if (mode_parse(inherited, &mode, IGNORED) < 0 && mode_parse(prologs, &mode, IGNORED) == 0)
		spank_setenv(spank, INHERITED_VARIABLE, prologs, 1);
	return mode;
}

int64_t option_hold(void)
{
	return site.hold;
}
