#include "cli/doctor/setup.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/doctor/release.h"
#include "probe/subprocess.h"
#include "slurm/cluster.h"
#include "slurm/compat.h"
#include "util/child.h"
#include "util/clock.h"
#include "util/macros.h"
#include "util/text.h"

/* libslurm gives up on a controller after MessageTimeout, which is 10 s by default. */
#define TIME_LIMIT (25 * SECOND)

/* slurm.conf as slurm_init() read it. Every release exports it but no header declares it, so it may go. */
extern slurm_conf_t slurm_conf __attribute__((weak));

const char setup_prolog_timeout_key[] = COMPAT_PROLOG_TIMEOUT_KEY;
const bool setup_takes_several_prologs = COMPAT_SEVERAL_PROLOGS;

static void read_flags(uint16_t flags, struct setup_keys *keys)
{
	static const struct {
		uint16_t bit;
		const char *name;
	} others[] = {
		{ PROLOG_FLAG_CONTAIN, "Contain" },
		{ PROLOG_FLAG_SERIAL, "Serial" },
		{ PROLOG_FLAG_X11, "X11" },
		{ PROLOG_FLAG_FORCE_REQUEUE_ON_FAIL, "ForceRequeueOnFail" },
		{ PROLOG_FLAG_RUN_IN_JOB, "RunInJob" },
	};

	keys->awaits_prologs = (flags & (PROLOG_FLAG_ALLOC | PROLOG_FLAG_NOHOLD)) == PROLOG_FLAG_ALLOC;
	keys->defers_batch = flags & PROLOG_FLAG_DEFER_BATCH;
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (flags & others[i].bit)
			text_append(keys->other_flags, sizeof(keys->other_flags), ",%s", others[i].name);
}

/* No timeout is stored as 0 or as one of the two largest numbers. */
static int64_t read_timeout(uint16_t seconds)
{
	return seconds < NO_VAL16 ? seconds * SECOND : 0;
}

static void read_keys(const slurm_conf_t *conf, struct setup_keys *keys)
{
	for (uint32_t i = 0; i < COMPAT_PROLOG_COUNT(conf); i++)
		text_append(keys->prologs, sizeof(keys->prologs), "%s\n", COMPAT_PROLOGS(conf)[i]);
	for (uint32_t i = 0; i < COMPAT_EPILOG_COUNT(conf); i++)
		text_append(keys->epilogs, sizeof(keys->epilogs), "%s\n", COMPAT_EPILOGS(conf)[i]);
	keys->requeues = conf->job_requeue;
	keys->suspend_clears_drains =
		conf->slurmctld_params && strcasestr(conf->slurmctld_params, "idle_on_node_suspend");
	read_flags(conf->prolog_flags, keys);
	keys->prolog_timeout = read_timeout(COMPAT_PROLOG_TIMEOUT(conf));
	if (conf->health_check_program)
		text_copy(keys->health.text, PATH_MAX, conf->health_check_program);
	keys->health_interval = conf->health_check_interval * SECOND;
	keys->health_timeout = read_timeout(COMPAT_HEALTH_TIMEOUT(conf));
	keys->checks_drained =
		conf->health_check_node_state & HEALTH_CHECK_NODE_IDLE &&
		!(conf->health_check_node_state & (HEALTH_CHECK_START_ONLY | HEALTH_CHECK_REBOOT_ONLY));
}

static void read_written(const slurm_conf_t *conf, struct setup *setup)
{
	const char *path = conf->slurm_conf ? conf->slurm_conf : "", *slash = strrchr(path, '/');

	text_copy(setup->path.text, PATH_MAX, path);
	text_copy(setup->plugin_path.text, PATH_MAX, conf->plugindir ? conf->plugindir : "");
	if (conf->plugstack && conf->plugstack[0] == '/')
		text_copy(setup->plugstack.text, PATH_MAX, conf->plugstack);
	else if (!text_after(path, "/proc/"))
		text_format(setup->plugstack.text, PATH_MAX, "%.*s%s", slash ? (int)(slash + 1 - path) : 0, path,
			    conf->plugstack ? conf->plugstack : "plugstack.conf");
	read_keys(conf, &setup->written);
	setup->found = true;
}

static void load(void *context)
{
	struct setup *setup = context;
	slurm_conf_t *running;

	cluster_connect();
	if (&slurm_conf)
		read_written(&slurm_conf, setup);
	error_set(&setup->trouble, "the controller did not answer in %s", text_span(TIME_LIMIT).text);
	if (compat_result(slurm_load_ctl_conf(0, &running), "ask the controller", &setup->trouble) < 0)
		return;
	if (!setup->found)
		read_written(running, setup);
	read_keys(running, &setup->running);
	setup->release = release_parse(running->version);
	setup->answered = true;
	slurm_free_conf(running);
}

/* libslurm waits a minute for a SLURM_CONF that is not there. */
static int check_given_conf(struct error *error)
{
	const char *given = getenv("SLURM_CONF");

	return given && access(given, R_OK) < 0 ? error_system(error, "read SLURM_CONF's", given) : 0;
}

static int no_conf(struct error *error)
{
	return error_set(error,
			 "Slurm finds no slurm.conf that it can use on this host; \"scontrol ping\" says why, "
			 "and SLURM_CONF can name one");
}

void setup_load(struct setup *setup)
{
	struct setup *shared = child_share(sizeof(*shared));

	*setup = (struct setup){ 0 };
	if (!shared) {
		error_set(&setup->trouble, "out of memory");
	} else if (check_given_conf(&setup->trouble) == 0) {
		no_conf(&shared->trouble);
		subprocess_run(load, shared, clock_uptime() + TIME_LIMIT);
		*setup = *shared;
	}
	child_unshare(shared, sizeof(*shared));
}

static void try_connect(void *context)
{
	cluster_connect();
}

int setup_connect(struct error *error)
{
	if (check_given_conf(error) < 0)
		return -1;
	if (!subprocess_run(try_connect, NULL, clock_uptime() + TIME_LIMIT))
		return no_conf(error);
	cluster_connect();
	return 0;
}
