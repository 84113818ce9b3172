#include "cli/common/command.h"
#include "cli/doctor/diagnosis.h"

static int run(const struct arguments *arguments)
{
	struct painter painter = paint_for(stdout);
	struct diagnosis diagnosis;
	struct check check;
	struct error error;
	int result = command_load_check(arguments, &check, &error);

	if (result == 0)
		result = check_run(&check, &error);
	doctor_examine(&check, result < 0 ? &error : NULL, &diagnosis);
	check_close(&check);
	if (arguments->options[OPTION_JSON])
		diagnosis_print_json(&diagnosis, stdout);
	else
		diagnosis_print(&diagnosis, &painter);
	return report_exit_status(diagnosis_verdict(&diagnosis));
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "check the installation, and print the lines that it lacks",
	.details =
		"Checks the config, plugstack.conf, the plugin's Slurm release, the prolog, the health check and\n"
		"the history's folder, as seen from this host. Each problem comes with the line that cures it.\n"
		"Exit status: 0 ok, 1 warn, 2 fail, 3 unknown or misuse.\n",
	.examples = "  ib-check doctor\n"
		    "  srun -N1 ib-check doctor\n",
	.options = TAKES(JSON) | TAKES(CONFIG) | TAKES(NODE),
	.run = run,
};
