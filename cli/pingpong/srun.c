#include "cli/pingpong/pingpong.h"

#include <errno.h>
#include <inttypes.h>
#include <spawn.h>
#include <unistd.h>

#include "cli/common/allocated.h"
#include "cli/view/wording.h"

#define SPANK_OPTION "_SLURM_SPANK_OPTION_"
#define OUR_OPTION SPANK_OPTION "ibcheck_"

/* --ib-check=off, in the form that an srun without the plugin ignores. A strict default would refuse the step. */
#define PLUGIN_OFF "SLURM_SPANK_" OUR_OPTION "ib_check=off"

/* Behind a job that waits, only the backfill scheduler starts another, and by default it runs every 30 s. */
#define BACKFILL_WAIT (40 * SECOND)

struct command_words {
	unsigned count;
	const char *words[32];
	char texts[32][GRES_SIZE + 16];
};

static bool starts_with_any(const char *variable, const char *const *starts)
{
	while (*starts && !text_after(variable, *starts))
		starts++;
	return *starts;
}

/* srun takes options from dozens of variables. The job's task counts, binding and files are not for this step. */
static bool is_passed_on(const char *variable, enum way way)
{
	static const char *const always[] = {
		"SLURM_CONF", "SLURM_JWT=", "SLURM_WORKING_CLUSTER=", "SLURM_SACK_", NULL,
	};
	static const char *const by_way[][5] = {
		[WAY_IN_JOB] = { "SLURM_JOB_ID=", "SLURM_SPANK_" },
		[WAY_ALLOCATED] = { "SLURM_ACCOUNT=", "SLURM_QOS=", "SLURM_RESERVATION=", "SLURM_WCKEY=" },
		[WAY_UNALLOCATED] = { NULL },
	};

	const char *option = text_after(variable, "SLURM_SPANK_") ? variable + strlen("SLURM_SPANK_") : variable;

	/* Another plugin's option, such as pyxis's image, could start the task where this program is not. */
	if (text_after(variable, "PYXIS_") || (text_after(option, SPANK_OPTION) && !text_after(option, OUR_OPTION)))
		return false;
	return starts_with_any(variable, always) || starts_with_any(variable, by_way[way]) ||
	       (!text_after(variable, "SLURM_") && !text_after(variable, "SRUN_"));
}

static char **make_environment(enum way way)
{
	char **environment = NULL;
	size_t count = 0;

	*ARRAY_APPEND(environment, count) =
		way == WAY_IN_JOB ? TASK_VARIABLE "=" TASK_IN_JOB : TASK_VARIABLE "=" TASK_OUTSIDE;
	if (way != WAY_IN_JOB)
		*ARRAY_APPEND(environment, count) = PLUGIN_OFF;
	for (char **each = environ; *each; each++)
		if (is_passed_on(*each, way))
			*ARRAY_APPEND(environment, count) = *each;
	*ARRAY_APPEND(environment, count) = NULL;
	return environment;
}

static void add_word(struct command_words *line, const char *word)
{
	line->words[line->count++] = word;
}

__attribute__((format(printf, 2, 3))) static void add_option(struct command_words *line, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	text_format_clean(line->texts[line->count], sizeof(line->texts[0]), format, args);
	va_end(args);
	add_word(line, line->texts[line->count]);
}

static void add_way(struct command_words *line, const struct step_plan *step, const struct test_options *options)
{
	if (step->way == WAY_IN_JOB) {
		add_word(line, "--overlap");
		add_option(line, "--gres=%s", step->gres);
		if (step->het_group >= 0)
			add_option(line, "--het-group=%d", step->het_group);
		return;
	}
	add_word(line, "--quiet");
	if (step->way == WAY_UNALLOCATED) {
		add_word(line, "--no-allocate");
		return;
	}
	add_word(line, "--exclusive");
	add_option(line, "--partition=%s", step->partition);
	add_option(line, "--immediate=%" PRId64, (options->yields ? BACKFILL_WAIT : ALLOCATION_WAIT) / SECOND);
	add_option(line, "--time=%" PRId64, (options->duration + SPARE_TIME + MINUTE - 1) / MINUTE);
	add_word(line, options->yields ? "--nice=2147483645" : "--priority=TOP");
}

/* In a process group of its own, so that Ctrl-C does not reach it: it would only ask for a second one. */
static int spawn(const char *const words[], char *const environment[], const int fds[3], const sigset_t *mask,
		 pid_t *pid)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	posix_spawn_file_actions_init(&actions);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_adddup2(&actions, fds[fd], fd);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
	posix_spawnattr_setsigmask(&attributes, mask);
	int number = posix_spawnp(pid, words[0], &actions, &attributes, (char **)words, environment);

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return number;
}

int srun_spawn(struct step *step, const struct test_options *options, const char *nodes, const int fds[3],
	       const sigset_t *mask)
{
	static const char *const common[] = {
		"srun",
		"--ntasks-per-node=1",
		"--job-name=ib-check",
		"--mpi=none",
		"--chdir=/",
		"--export=ALL",
		"--wait=0",
		"--kill-on-bad-exit=0", /* the others go on when a task dies */
	};
	struct command_words line = { 0 };
	struct path self = { "" };

	if (readlink("/proc/self/exe", self.text, sizeof(self.text) - 1) < 0)
		return errno;
	for (size_t i = 0; i < ARRAY_SIZE(common); i++)
		add_word(&line, common[i]);
	add_way(&line, &step->plan, options);
	add_option(&line, "--nodes=%zu", node_list_count(nodes));
	add_option(&line, "--ntasks=%zu", node_list_count(nodes));
	add_word(&line, "--nodelist");
	add_word(&line, nodes);
	add_word(&line, self.text);
	add_word(&line, "pingpong");
	if (options->config) {
		add_word(&line, "--config");
		add_word(&line, options->config);
	}
	char **environment = make_environment(step->plan.way);
	int number = spawn(line.words, environment, fds, mask, &step->srun);

	free(environment);
	return number;
}
