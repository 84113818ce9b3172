#include "cli/doctor/diagnosis.h"

#include <fnmatch.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "cli/doctor/release.h"
#include "cli/doctor/setup.h"
#include "model/mode.h"
#include "settings/conf_search.h"
#include "slurm/nodes.h"
#include "util/macros.h"
#include "util/paths.h"
#include "util/worker.h"

#define OK SEVERITY_OFF
#define PLUGIN_LINE "optional " PLUGIN_PATH
#define GUARDED(program) "[ ! -x " program " ] || " program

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
		struct path line;

		text_format(line.text, PATH_MAX, "Metrics=%s.prom", config->metrics);
		diagnosis_add(found, "metrics", SEVERITY_WARN, "node_exporter reads only files that end in .prom");
		diagnosis_advise(found, line.text, "In %s, write", file);
	}
}

/* Only a note, since several clusters may share one file. */
static void examine_node_names(const struct config_file *file, struct diagnosis *found)
{
	struct node_table nodes = { 0 };
	struct error ignored;
	bool has_nodes = file->size > 0 && nodes_load_table(&nodes, 0, &ignored) == 0 && nodes.count > 0;
	unsigned line = has_nodes ? config_file_find_stray(file, &nodes) : 0;

	nodes_free(&nodes);
	if (!line)
		return;
	diagnosis_add(found, "node-names", SEVERITY_INFO,
		      "%s:%u names no node of this cluster, so it has no effect", file->path, line);
	diagnosis_advise(found, "", "Spell NodeName= as \"sinfo\" shows the nodes");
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

static bool same_keys(const struct setup_keys *a, const struct setup_keys *b)
{
	return strcmp(a->prologs, b->prologs) == 0 && a->awaits_prologs == b->awaits_prologs &&
	       a->defers_batch == b->defers_batch && strcmp(a->health.text, b->health.text) == 0 &&
	       a->health_interval == b->health_interval && a->checks_drained == b->checks_drained;
}

static void examine_controller(const struct setup *setup, struct diagnosis *found)
{
	if (!setup->answered) {
		diagnosis_add(found, "slurm", SEVERITY_UNKNOWN, "%s", setup->trouble.text);
		diagnosis_advise(found, "", "%s",
				 setup->found ? "What follows is from this host's slurm.conf alone"
					      : "Run this on a compute node, to have Slurm's side checked");
	} else if (!same_keys(&setup->written, &setup->running)) {
		diagnosis_add(found, "slurm", SEVERITY_WARN,
			      "the controller runs with other prolog or health check settings than %s has",
			      setup->path.text);
		diagnosis_advise(found, "scontrol reconfigure", "Give every host the same file, and run");
	} else {
		diagnosis_add(found, "slurm", OK, "the controller answers, and agrees with %s", setup->path.text);
	}
}

static int check_arguments(const char *arguments, struct error *error)
{
	struct plugin_arguments parsed = PLUGIN_DEFAULTS;
	struct path copy;
	char *rest;

	text_copy(copy.text, PATH_MAX, arguments);
	for (char *word = strtok_r(copy.text, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
		if (mode_parse_argument(word, &parsed, error) < 0)
			return -1;
	return 0;
}

static void examine_stack(const struct setup *setup, const struct stack_entry *entry, struct diagnosis *found)
{
	const char *file = entry->file.text;
	struct error error;
	struct path line;

	text_format(line.text, PATH_MAX, "optional %s%s%s", entry->plugin.text, entry->arguments[0] ? " " : "",
		    entry->arguments);
	if (!setup->plugstack.text[0]) {
		diagnosis_add(found, "plugstack", SEVERITY_UNKNOWN, "this host keeps no copy of Slurm's files");
		diagnosis_advise(found, "srun ib-check doctor", "Ask a compute node");
	} else if (entry->count == 0 && entry->unread.text[0]) {
		diagnosis_add(found, "plugstack", SEVERITY_UNKNOWN, "%s", entry->unread.text);
		diagnosis_advise(found, "", "Let everybody read it, as srun needs to");
	} else if (entry->count == 0) {
		diagnosis_add(found, "plugstack", SEVERITY_FAIL, "the plugin is not listed, so no job is steered");
		diagnosis_advise(found, PLUGIN_LINE, "Add to %s", setup->plugstack.text);
	} else if (entry->required) {
		diagnosis_add(found, "plugstack", SEVERITY_WARN,
			      "the plugin is \"required\", so no job will start after Slurm's next upgrade");
		diagnosis_advise(found, line.text, "Change %s:%u to", file, entry->line);
	} else if (check_arguments(entry->arguments, &error) < 0) {
		diagnosis_add(found, "plugstack", SEVERITY_WARN, "%s", error.text);
		diagnosis_advise(found, PLUGIN_LINE " default=auto", "Change %s:%u to the like of", file,
				 entry->line);
	} else if (entry->count > 1) {
		diagnosis_add(found, "plugstack", SEVERITY_WARN,
			      "the plugin is listed %u times, and srun complains of that", entry->count);
		diagnosis_advise(found, "", "Keep only %s:%u", file, entry->line);
	} else {
		diagnosis_add(found, "plugstack", OK, "%s:%u", file, entry->line);
	}
}

/* The nodes may lag behind the controller during an upgrade, so this host's programs count first. */
static void examine_plugin(const struct setup *setup, const char *plugin, struct diagnosis *found)
{
	unsigned installed = setup->found ? release_installed() : 0;
	struct error error;
	unsigned built = release_of_plugin(plugin, &error);

	installed = installed ? installed : setup->release;
	if (!built) {
		diagnosis_add(found, "plugin", SEVERITY_FAIL, "%s", error.text);
		diagnosis_advise(found, PLUGIN_LINE, "Install ib-check on this host, and list the plugin as");
	} else if (!installed) {
		diagnosis_add(found, "plugin", SEVERITY_INFO,
			      "built for Slurm %s; which release is installed is not known",
			      release_text(built).text);
	} else if (built != installed) {
		diagnosis_add(found, "plugin", SEVERITY_FAIL,
			      "%s was built for Slurm %s, so Slurm %s does not load it", plugin,
			      release_text(built).text, release_text(installed).text);
		diagnosis_advise(found, "", "Build ib-check against Slurm %s, and install it again",
				 release_text(installed).text);
	} else {
		diagnosis_add(found, "plugin", OK, "built for Slurm %s, as installed", release_text(built).text);
	}
}

/* Returns whether the route says all that can be said. */
static bool report_route(const char *topic, const char *program, const struct route *route, struct diagnosis *found)
{
	if (route->found) {
		diagnosis_add(found, topic, OK, "%s%s%s", program, route->through.text[0] ? ", through " : "",
			      route->through.text);
	} else if (route->unread.text[0]) {
		diagnosis_add(found, topic, SEVERITY_UNKNOWN, "%s", route->unread.text);
		diagnosis_advise(found, "", "Run this as root, to see whether that runs %s", program);
	}
	return route->found || route->unread.text[0];
}

static void examine_prolog(const struct setup *setup, struct diagnosis *found)
{
	struct route route = { 0 };
	char prologs[SETUP_LIST_SIZE], *rest;

	text_copy(prologs, sizeof(prologs), setup->written.prologs);
	for (char *each = strtok_r(prologs, "\n", &rest); each; each = strtok_r(NULL, "\n", &rest))
		conf_search_program(each, PROLOG_PATH, &route);
	if (report_route("prolog", PROLOG_PATH, &route, found))
		return;
	diagnosis_add(found, "prolog", SEVERITY_FAIL, "no Prolog runs ib-check, so jobs start on faulty nodes");
	if (!prologs[0] || setup_takes_several_prologs)
		diagnosis_advise(found, "Prolog=" PROLOG_PATH, "Add to %s", setup->path.text);
	else
		diagnosis_advise(found, GUARDED(PROLOG_PATH), "Add near the top of %s%s, never as its last line",
				 strpbrk(prologs, "*?[") ? "a script among " : "", prologs);
}

static void examine_prolog_settings(const struct setup *setup, struct diagnosis *found)
{
	const struct setup_keys *keys = &setup->written;
	char line[160];

	text_format(line, sizeof(line), "PrologFlags=Alloc%s", keys->other_flags);
	if (keys->awaits_prologs && !keys->defers_batch) {
		diagnosis_add(found, "flags", OK, "every node is checked before a job starts");
	} else {
		diagnosis_add(
			found, "flags", SEVERITY_WARN, "%s",
			keys->awaits_prologs
				? "with DeferBatch, a controller that restarts or is reconfigured during a prolog "
				  "can lose that job's script, and ib-check does not need the flag"
				: "a job can start before all its nodes are checked, and then cannot be moved");
		diagnosis_advise(found, line, "In %s, set", setup->path.text);
	}
	if (keys->prolog_timeout && keys->prolog_timeout <= PROLOG_TIME_LIMIT) {
		text_format(line, sizeof(line), "%s=60", setup_prolog_timeout_key);
		diagnosis_add(found, "timeout", SEVERITY_FAIL,
			      "Slurm drains a node whose prolog takes %s, and ours may need %s",
			      text_span(keys->prolog_timeout).text, text_span(PROLOG_TIME_LIMIT).text);
		diagnosis_advise(found, line, "In %s, set", setup->path.text);
	}
}

/* Slurm does not record the failure of an Epilog on a node that is draining already. */
static void examine_epilog(const struct setup *setup, struct diagnosis *found)
{
	struct route route = { 0 };
	char epilogs[SETUP_LIST_SIZE], *rest;

	text_copy(epilogs, sizeof(epilogs), setup->written.epilogs);
	if (!epilogs[0])
		return;
	for (char *each = strtok_r(epilogs, "\n", &rest); each; each = strtok_r(NULL, "\n", &rest))
		conf_search_program(each, KEEP_DRAIN_PATH, &route);
	if (report_route("epilog", KEEP_DRAIN_PATH, &route, found))
		return;
	diagnosis_add(found, "epilog", SEVERITY_INFO,
		      "if the Epilog fails on a node that ib-check has drained, that node still returns once its "
		      "links are sound");
	diagnosis_advise(found, "trap '[ $? = 0 ] || " KEEP_DRAIN_PATH "' EXIT",
			 "To keep it drained, add near the top of %s", epilogs);
}

static void examine_other_settings(const struct setup *setup, struct diagnosis *found)
{
	if (!setup->written.requeues) {
		diagnosis_add(found, "requeue", SEVERITY_INFO,
			      "with JobRequeue=0 a job cannot be moved off a drained node, so one of several nodes "
			      "fails");
		diagnosis_advise(found, "JobRequeue=1", "Have users add --requeue or, in %s, set",
				 setup->path.text);
	}
	if (setup->written.suspend_clears_drains) {
		diagnosis_add(found, "suspend", SEVERITY_INFO,
			      "idle_on_node_suspend lifts every drain of a node that powers down, so a faulty one "
			      "is drained anew by a job");
		diagnosis_advise(found, "",
				 "Unless nodes come back on other hardware, take it out of SlurmctldParameters");
	}
}

static void examine_health(const struct setup *setup, struct diagnosis *found)
{
	const char *program = setup->written.health.text;
	struct route route = { 0 };

	conf_search_program(program, HEALTH_PATH, &route);
	if (report_route("health", HEALTH_PATH, &route, found))
		return;
	diagnosis_add(found, "health", SEVERITY_WARN,
		      "no health check runs ib-check, so idle nodes go unchecked and no drain is lifted");
	if (!program[0])
		diagnosis_advise(found, "HealthCheckProgram=" HEALTH_PATH, "Add to %s", setup->path.text);
	else if (fnmatch("*/nhc", program, 0) == 0)
		diagnosis_advise(
			found, GUARDED(HEALTH_PATH),
			"Name a script in HealthCheckProgram= that ends with \"exec %s\", and has before that",
			program);
	else
		diagnosis_advise(found, GUARDED(HEALTH_PATH), "Add near the top of %s", program);
}

static void examine_health_settings(const struct setup *setup, struct diagnosis *found)
{
	const struct setup_keys *keys = &setup->written;

	if (!keys->health_interval) {
		diagnosis_add(found, "interval", SEVERITY_WARN,
			      "HealthCheckInterval is 0, so the health check is not repeated");
		diagnosis_advise(found, "HealthCheckInterval=120", "In %s, set", setup->path.text);
	}
	if (!keys->checks_drained) {
		diagnosis_add(found, "states", SEVERITY_WARN,
			      "HealthCheckNodeState leaves out drained nodes, so no drain is lifted");
		diagnosis_advise(found, "HealthCheckNodeState=ANY", "In %s, set", setup->path.text);
	}
	if (keys->health_timeout && keys->health_timeout <= HEALTH_TIME_LIMIT) {
		diagnosis_add(found, "timeout", SEVERITY_WARN,
			      "Slurm ends a health check after %s, and ours may need %s",
			      text_span(keys->health_timeout).text, text_span(HEALTH_TIME_LIMIT).text);
		diagnosis_advise(found, "HealthCheckTimeout=60", "In %s, set", setup->path.text);
	}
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

void doctor_examine(const struct check *check, const struct error *bad_config, struct diagnosis *diagnosis)
{
	struct stack_entry entry = { 0 };
	struct setup setup;

	diagnosis->count = 0;
	examine_config(check, bad_config, diagnosis);
	examine_programs(diagnosis);
	setup_load(&setup);
	examine_controller(&setup, diagnosis);
	if (setup.answered)
		examine_node_names(&check->config_file, diagnosis);
	if (setup.found) {
		conf_search_plugin(setup.plugstack.text, setup.plugin_path.text, &entry);
		examine_stack(&setup, &entry, diagnosis);
	}
	examine_plugin(&setup, entry.count > 0 ? entry.plugin.text : PLUGIN_PATH, diagnosis);
	if (setup.found) {
		examine_prolog(&setup, diagnosis);
		examine_prolog_settings(&setup, diagnosis);
		examine_epilog(&setup, diagnosis);
		examine_other_settings(&setup, diagnosis);
		examine_health(&setup, diagnosis);
		examine_health_settings(&setup, diagnosis);
	}
	examine_history(diagnosis);
	if (!bad_config)
		examine_retry_counters(check->snapshot, diagnosis);
}
