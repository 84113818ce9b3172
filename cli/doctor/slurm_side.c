/* Examines Slurm's side of the installation: its controller, plugstack.conf and slurm.conf. */
#include "cli/doctor/doctor.h"

#include <fnmatch.h>
#include <string.h>

#include "cli/common/allocated.h"
#include "cli/slurm/setup.h"
#include "model/mode.h"
#include "settings/conf_search.h"
#include "slurm/compat.h"
#include "slurm/nodes.h"
#include "util/child.h"
#include "util/worker.h"

#define PLUGIN_LINE "optional " PLUGIN_PATH
#define GUARDED(program) "[ ! -x " program " ] || " program

/* slurm.conf as slurm_init() read it. Every release exports it, but no header declares it. */
extern slurm_conf_t slurm_conf;

struct controller {
	bool answered;
	struct error trouble; /* why it did not */
	bool agrees;	      /* with this host's slurm.conf */
	unsigned release;
};

static const char *or_empty(const char *setting)
{
	return setting ? setting : "";
}

static bool awaits_prologs(const slurm_conf_t *conf)
{
	return (conf->prolog_flags & (PROLOG_FLAG_ALLOC | PROLOG_FLAG_NOHOLD)) == PROLOG_FLAG_ALLOC;
}

/* Whether the health check runs, again and again, on an idle node that is drained. */
static bool checks_drained(const slurm_conf_t *conf)
{
	return conf->health_check_node_state & HEALTH_CHECK_NODE_IDLE &&
	       !(conf->health_check_node_state & (HEALTH_CHECK_START_ONLY | HEALTH_CHECK_REBOOT_ONLY));
}

/* No timeout is stored as 0 or as one of the two largest numbers. */
static bool cuts_short(uint16_t seconds, int64_t needed)
{
	return seconds > 0 && seconds * SECOND <= needed;
}

static bool same_settings(const slurm_conf_t *a, const slurm_conf_t *b)
{
	bool same = COMPAT_PROLOG_COUNT(a) == COMPAT_PROLOG_COUNT(b);

	for (uint32_t i = 0; same && i < COMPAT_PROLOG_COUNT(a); i++)
		same = strcmp(COMPAT_PROLOGS(a)[i], COMPAT_PROLOGS(b)[i]) == 0;
	return same && awaits_prologs(a) == awaits_prologs(b) &&
	       !((a->prolog_flags ^ b->prolog_flags) & PROLOG_FLAG_DEFER_BATCH) &&
	       strcmp(or_empty(a->health_check_program), or_empty(b->health_check_program)) == 0 &&
	       a->health_check_interval == b->health_check_interval && checks_drained(a) == checks_drained(b);
}

static void ask_controller(void *shared)
{
	struct controller *controller = shared;
	slurm_conf_t *running;

	if (compat_result(slurm_load_ctl_conf(0, &running), "ask the controller", &controller->trouble) < 0)
		return;
	controller->agrees = same_settings(&slurm_conf, running);
	controller->release = release_parse(running->version);
	controller->answered = true;
	slurm_free_conf(running);
}

/* Returns whether this host has a slurm.conf. */
static bool reach_controller(struct controller *controller)
{
	if (setup_connect(&controller->trouble) != 0)
		return false;
	struct controller *shared = allocated(child_share(sizeof(*shared)));

	error_set(&shared->trouble, "the controller did not answer in %s", text_span(SETUP_TIME_LIMIT).text);
	child_run_silent(ask_controller, shared, clock_uptime() + SETUP_TIME_LIMIT);
	*controller = *shared;
	child_unshare(shared, sizeof(*shared));
	return true;
}

static void examine_controller(const slurm_conf_t *conf, const struct controller *controller,
			       struct diagnosis *found)
{
	if (!controller->answered) {
		diagnosis_add(found, "slurm", SEVERITY_UNKNOWN, "%s", controller->trouble.text);
		diagnosis_advise(found, "", "What follows is from this host's slurm.conf alone");
	} else if (!controller->agrees) {
		diagnosis_add(found, "slurm", SEVERITY_WARN,
			      "the controller runs with other prolog or health check settings than %s has",
			      conf->slurm_conf);
		diagnosis_advise(found, "scontrol reconfigure", "Give every host the same file, and run");
	} else {
		diagnosis_add(found, "slurm", OK, "the controller answers, and agrees with %s", conf->slurm_conf);
	}
}

/* No warning, since several clusters may share one file. */
static void examine_node_names(const struct config_file *file, struct diagnosis *found)
{
	struct node_table nodes = { 0 };
	bool has_nodes = file->entry_count > 0 && nodes_load_table(&nodes, 0, IGNORED) == 0 && nodes.count > 0;
	unsigned line = has_nodes ? config_file_find_stray(file, &nodes) : 0;

	nodes_free(&nodes);
	if (!line)
		return;
	diagnosis_add(found, "node-names", SEVERITY_INFO,
		      "%s:%u names no node of this cluster, so it has no effect", file->path, line);
	diagnosis_advise(found, "", "Spell NodeName= as \"sinfo\" shows the nodes");
}

static int check_arguments(const char *arguments, struct error *error)
{
	struct plugin_arguments parsed = { 0 };
	struct path copy;
	char *rest;

	text_copy(copy.text, PATH_MAX, arguments);
	for (char *word = strtok_r(copy.text, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
		if (mode_parse_argument(word, &parsed, error) < 0)
			return -1;
	return 0;
}

/* It is empty if the files came from the controller, and so have no path. */
static struct path plugstack_path(const slurm_conf_t *conf)
{
	const char *name = conf->plugstack ? conf->plugstack : "plugstack.conf";

	if (name[0] != '/' && text_after(conf->slurm_conf, "/proc/"))
		return (struct path){ "" };
	return conf_search_beside(conf->slurm_conf, name);
}

static void examine_stack(const char *plugstack, const struct stack_entry *entry, struct diagnosis *found)
{
	const char *file = entry->file.text;
	struct error error;
	struct path line;

	text_format(line.text, PATH_MAX, "optional %s%s%s", entry->plugin.text, entry->arguments[0] ? " " : "",
		    entry->arguments);
	if (!plugstack[0]) {
		diagnosis_add(found, "plugstack", SEVERITY_UNKNOWN, "this host keeps no copy of Slurm's files");
		diagnosis_advise(found, "srun ib-check doctor", "Ask a compute node");
	} else if (entry->count == 0 && entry->unread.text[0]) {
		diagnosis_add(found, "plugstack", SEVERITY_UNKNOWN, "%s", entry->unread.text);
		diagnosis_advise(found, "", "Let everybody read it, as srun needs to");
	} else if (entry->count == 0) {
		diagnosis_add(found, "plugstack", SEVERITY_FAIL, "the plugin is not listed, so no job is steered");
		diagnosis_advise(found, PLUGIN_LINE, "Add to %s", plugstack);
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

static void examine_plugin(const char *plugin, unsigned installed, struct diagnosis *found)
{
	struct error error;
	unsigned built = release_of_plugin(plugin, &error);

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

/* Looks for our program behind each of a setting's paths or globs. Returns true only if surely none runs it. */
static bool is_never_run(const char *topic, const char *program, char *const paths[], uint32_t count,
			 struct diagnosis *found)
{
	struct route route = { 0 };

	for (uint32_t i = 0; i < count; i++)
		conf_search_program(paths[i], program, &route);
	if (route.found) {
		diagnosis_add(found, topic, OK, "%s%s%s", program, route.through.text[0] ? ", through " : "",
			      route.through.text);
	} else if (route.unread.text[0]) {
		diagnosis_add(found, topic, SEVERITY_UNKNOWN, "%s", route.unread.text);
		diagnosis_advise(found, "", "Run this as root, to see whether that runs %s", program);
	}
	return !route.found && !route.unread.text[0];
}

static void examine_prolog(const slurm_conf_t *conf, struct diagnosis *found)
{
	char *const *prologs = COMPAT_PROLOGS(conf);

	if (!is_never_run("prolog", PROLOG_PATH, prologs, COMPAT_PROLOG_COUNT(conf), found))
		return;
	diagnosis_add(found, "prolog", SEVERITY_FAIL, "no Prolog runs ib-check, so jobs start on faulty nodes");
	if (COMPAT_SEVERAL_PROLOGS || !prologs[0])
		diagnosis_advise(found, "Prolog=" PROLOG_PATH, "Add to %s", conf->slurm_conf);
	else
		diagnosis_advise(found, GUARDED(PROLOG_PATH), "Add near the top of %s%s, never as its last line",
				 strpbrk(prologs[0], "*?[") ? "a script among " : "", prologs[0]);
}

static void examine_prolog_settings(const slurm_conf_t *conf, struct diagnosis *found)
{
	static const struct {
		uint16_t bit;
		const char *name;
	} harmless[] = {
		{ PROLOG_FLAG_CONTAIN, "Contain" },
		{ PROLOG_FLAG_SERIAL, "Serial" },
		{ PROLOG_FLAG_X11, "X11" },
		{ PROLOG_FLAG_FORCE_REQUEUE_ON_FAIL, "ForceRequeueOnFail" },
		{ PROLOG_FLAG_RUN_IN_JOB, "RunInJob" },
	};
	char line[160] = "PrologFlags=Alloc";

	for_each_in(flag, harmless, ARRAY_SIZE(harmless))
		if (conf->prolog_flags & flag->bit)
			text_append(line, sizeof(line), ",%s", flag->name);
	if (awaits_prologs(conf) && !(conf->prolog_flags & PROLOG_FLAG_DEFER_BATCH)) {
		diagnosis_add(found, "flags", OK, "every node is checked before a job starts");
	} else {
		diagnosis_add(
			found, "flags", SEVERITY_WARN, "%s",
			awaits_prologs(conf)
				? "with DeferBatch, a controller that restarts or is reconfigured during a prolog "
				  "can lose that job's script, and ib-check does not need the flag"
				: "a job can start before all its nodes are checked, and then cannot be moved");
		diagnosis_advise(found, line, "In %s, set", conf->slurm_conf);
	}
	if (cuts_short(COMPAT_PROLOG_TIMEOUT(conf), PROLOG_TIME_LIMIT)) {
		diagnosis_add(found, "timeout", SEVERITY_FAIL,
			      "Slurm drains a node whose prolog takes %s, and ours may need %s",
			      text_span(COMPAT_PROLOG_TIMEOUT(conf) * SECOND).text,
			      text_span(PROLOG_TIME_LIMIT).text);
		diagnosis_advise(found, COMPAT_PROLOG_TIMEOUT_KEY "=60", "In %s, set", conf->slurm_conf);
	}
}

/* Slurm does not record the failure of an Epilog on a node that is draining already. */
static void examine_epilog(const slurm_conf_t *conf, struct diagnosis *found)
{
	uint32_t count = COMPAT_EPILOG_COUNT(conf);

	if (count == 0 || !is_never_run("epilog", KEEP_DRAIN_PATH, COMPAT_EPILOGS(conf), count, found))
		return;
	diagnosis_add(found, "epilog", SEVERITY_INFO,
		      "if the Epilog fails on a node that ib-check has drained, that node still returns once its "
		      "links are sound");
	diagnosis_advise(found, "trap '[ $? = 0 ] || " KEEP_DRAIN_PATH "' EXIT",
			 "To keep it drained, add near the top of %s%s", COMPAT_EPILOGS(conf)[0],
			 count > 1 ? ", and of each other Epilog" : "");
}

static void examine_other_settings(const slurm_conf_t *conf, struct diagnosis *found)
{
	if (!conf->job_requeue) {
		diagnosis_add(found, "requeue", SEVERITY_INFO,
			      "with JobRequeue=0 a job cannot be moved off a drained node, so one of several nodes "
			      "fails");
		diagnosis_advise(found, "JobRequeue=1", "Have users add --requeue or, in %s, set",
				 conf->slurm_conf);
	}
	if (strcasestr(or_empty(conf->slurmctld_params), "idle_on_node_suspend")) {
		diagnosis_add(found, "suspend", SEVERITY_INFO,
			      "idle_on_node_suspend lifts every drain of a node that powers down, so a faulty one "
			      "is drained anew by a job");
		diagnosis_advise(found, "",
				 "Unless nodes come back on other hardware, take it out of SlurmctldParameters");
	}
}

static void examine_health(const slurm_conf_t *conf, struct diagnosis *found)
{
	const char *program = or_empty(conf->health_check_program);

	if (!is_never_run("health", HEALTH_PATH, &conf->health_check_program, program[0] ? 1 : 0, found))
		return;
	diagnosis_add(found, "health", SEVERITY_WARN,
		      "no health check runs ib-check, so idle nodes go unchecked and no drain is lifted");
	if (!program[0])
		diagnosis_advise(found, "HealthCheckProgram=" HEALTH_PATH, "Add to %s", conf->slurm_conf);
	else if (fnmatch("*/nhc", program, 0) == 0)
		diagnosis_advise(
			found, GUARDED(HEALTH_PATH),
			"Name a script in HealthCheckProgram= that ends with \"exec %s\", and has before that",
			program);
	else
		diagnosis_advise(found, GUARDED(HEALTH_PATH), "Add near the top of %s", program);
}

static void examine_health_settings(const slurm_conf_t *conf, struct diagnosis *found)
{
	if (!conf->health_check_interval) {
		diagnosis_add(found, "interval", SEVERITY_WARN,
			      "HealthCheckInterval is 0, so the health check is not repeated");
		diagnosis_advise(found, "HealthCheckInterval=120", "In %s, set", conf->slurm_conf);
	}
	if (!checks_drained(conf)) {
		diagnosis_add(found, "states", SEVERITY_WARN,
			      "HealthCheckNodeState leaves out drained nodes, so no drain is lifted");
		diagnosis_advise(found, "HealthCheckNodeState=ANY", "In %s, set", conf->slurm_conf);
	}
	if (cuts_short(COMPAT_HEALTH_TIMEOUT(conf), HEALTH_TIME_LIMIT)) {
		diagnosis_add(
			found, "timeout", SEVERITY_WARN, "Slurm ends a health check after %s, and ours may need %s",
			text_span(COMPAT_HEALTH_TIMEOUT(conf) * SECOND).text, text_span(HEALTH_TIME_LIMIT).text);
		diagnosis_advise(found, "HealthCheckTimeout=60", "In %s, set", conf->slurm_conf);
	}
}

void doctor_examine_slurm(const struct config_file *file, struct diagnosis *found)
{
	struct controller controller = { 0 };
	struct stack_entry entry = { 0 };
	const slurm_conf_t *conf = &slurm_conf;

	if (!reach_controller(&controller)) {
		diagnosis_add(found, "slurm", SEVERITY_UNKNOWN, "%s", controller.trouble.text);
		diagnosis_advise(found, "", "Run this on a compute node, to have Slurm's side checked");
		examine_plugin(PLUGIN_PATH, 0, found);
		return;
	}
	struct path plugstack = plugstack_path(conf);

	/* The nodes may lag behind the controller during an upgrade, so this host's programs count first. */
	unsigned installed = release_installed();

	examine_controller(conf, &controller, found);
	if (controller.answered)
		examine_node_names(file, found);
	conf_search_plugin(plugstack.text, or_empty(conf->plugindir), &entry);
	examine_stack(plugstack.text, &entry, found);
	examine_plugin(entry.count > 0 ? entry.plugin.text : PLUGIN_PATH,
		       installed ? installed : controller.release, found);
	examine_prolog(conf, found);
	examine_prolog_settings(conf, found);
	examine_epilog(conf, found);
	examine_other_settings(conf, found);
	examine_health(conf, found);
	examine_health_settings(conf, found);
}
