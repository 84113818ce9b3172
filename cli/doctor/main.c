/* Examines the installation from this host. */
#include <fnmatch.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "cli/common/command.h"
#include "cli/doctor/doctor.h"
#include "util/file.h"
#include "util/paths.h"

static void examine_config(const struct check *check, const struct error *bad_config, struct diagnosis *found)
{
	const char *file = check->options.config ? check->options.config : CONFIG_PATH;
	const struct config *config = &check->config;

	if (access(file, F_OK) == 0 && access(file, R_OK) < 0) {
		diagnosis_add(found, "config", SEVERITY_UNKNOWN, "%s cannot be read by this user", file);
		diagnosis_advise(found, "", "Let everybody read it, as \"ib-check\" in a job needs to");
	} else if (bad_config) {
		diagnosis_add(found, "config", SEVERITY_FAIL, "%s", bad_config->text);
		diagnosis_advise(found, "", "Correct it; until then ib-check only observes");
	} else if (access(file, F_OK) < 0) {
		diagnosis_add(found, "config", OK, "the defaults, with no %s; \"ib-check init\" prints one", file);
	} else if (config->observe) {
		diagnosis_add(found, "config", SEVERITY_INFO, "%s has Action=observe, so nothing is drained", file);
	} else {
		diagnosis_add(found, "config", OK, "%s", file);
	}
	if (config->metrics && fnmatch("*.prom", config->metrics, 0) != 0) {
		diagnosis_add(found, "metrics", SEVERITY_WARN, "node_exporter reads only files that end in .prom");
		diagnosis_advise(found, file_path_format("Metrics=%s.prom", config->metrics).text, "In %s, write",
				 file);
	}
}

static void examine_programs(struct diagnosis *found)
{
	static const char *const programs[] = { PROLOG_PATH, HEALTH_PATH, WORKER_PATH };
	const char *missing = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(programs); i++)
		missing = access(programs[i], X_OK) < 0 ? programs[i] : missing;
	if (!missing)
		return;
	diagnosis_add(found, "programs", SEVERITY_FAIL, "%s is missing or cannot be run", missing);
	diagnosis_advise(found, "", "Install ib-check on every node; Slurm drains one whose Prolog is missing");
}

static void examine_history(struct diagnosis *found)
{
	char path[] = STATE_FOLDER;
	char *folder = path;

	/* It is made on demand, and then lies where its parent does. */
	while (access(folder, F_OK) < 0 && strlen(folder) > 1)
		folder = dirname(folder);
	if (!file_is_volatile(folder)) {
		diagnosis_add(found, "history", OK, "%s is not in memory, so it survives a reboot", STATE_FOLDER);
		return;
	}
	diagnosis_add(found, "history", SEVERITY_WARN,
		      "%s is in memory, so a card or a link that is lost in a reboot is not missed", STATE_FOLDER);
	diagnosis_advise(found, "ib-check init >>" CONFIG_PATH,
			 "Mount a disk there, or state what the node must have");
}

static void examine_retry_counters(const struct snapshot *snapshot, struct diagnosis *found)
{
	for_each_port(port, snapshot) {
		if (!snapshot_is_live(port) || port->retries[RETRY_EXHAUSTED] || port->retries[RETRY_TIMEOUTS])
			continue;
		diagnosis_add(
			found, "retries", SEVERITY_INFO,
			"%s counts neither exhausted retries nor timeouts, so a job that dies of them is not told",
			port->name);
		return;
	}
}

static int run(const struct arguments *arguments)
{
	struct diagnosis found = diagnosis_start(arguments->options[OPTION_JSON]);
	struct check check;
	struct error error;
	bool has_run = command_load_check(arguments, &check, &error) == 0 && check_run(&check, &error) == 0;

	examine_config(&check, has_run ? NULL : &error, &found);
	examine_programs(&found);
	doctor_examine_slurm(&check.config_file, &found);
	examine_history(&found);
	if (has_run)
		examine_retry_counters(check.snapshot, &found);
	check_close(&check);
	return diagnosis_finish(&found);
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
