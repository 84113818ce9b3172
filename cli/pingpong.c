#include "pingpong/pingpong.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "command.h"
#include "pingpong/drain.h"
#include "pingpong/job_settings.h"
#include "pingpong/output.h"
#include "pingpong/protocol.h"
#include "pingpong/requeue.h"
#include "pingpong/task.h"
#include "slurm/cluster.h"
#include "slurm/setup.h"
#include "util/file.h"
#include "util/macros.h"

static void show_progress(const char *text)
{
	if (isatty(STDERR_FILENO))
		fprintf(stderr, "\r\033[K%s", text ? text : "");
}

static void relay(const char *line)
{
	char clean[LINE_SIZE];

	text_clean(clean, sizeof(clean), line);
	show_progress(NULL);
	fprintf(stderr, "%s\n", clean);
}

static void announce(const char *text)
{
	fprintf(stderr, "ib-check: %s\n", text);
}

/* A node's part. A mistake in its config does not keep it from being tested. */
static int serve(const struct arguments *arguments)
{
	struct check check;
	struct error error;

	command_load_check(arguments, &check, &error);
	check.config.timeout = MIN(check.config.timeout, ORDER_LIMIT);
	int status = check_run(&check, &error) < 0 ? command_fail("%s", error.text) : 0;

	if (status == 0) {
		struct report report = check_report(&check);

		task_serve(&report, environ, stdin, stdout);
	}
	check_close(&check);
	return status;
}

static int conclude(struct pingpong *pingpong, const struct config_file *config_file, uint32_t job,
		    const struct arguments *arguments)
{
	struct painter painter = paint_for(stdout);
	struct error error;

	if (arguments->options[OPTION_DRAIN] && pingpong_drain(pingpong, config_file, job, &error) < 0)
		command_fail("%s", error.text);
	if (arguments->options[OPTION_JSON])
		output_json(pingpong, stdout);
	else
		output_table(pingpong, &painter);
	fflush(stdout);
	if (arguments->options[OPTION_REQUEUE] && requeue_job(job, &pingpong->findings, announce, &error) < 0)
		command_fail("the job was not moved: %s", error.text);
	return report_exit_status(findings_worst(&pingpong->findings));
}

static int coordinate(const char *nodes, const struct config_file *config_file, uint32_t job,
		      const struct arguments *arguments)
{
	const char *config = arguments->options[OPTION_CONFIG];
	struct path path;
	struct rounds_options options = {
		.quick = arguments->options[OPTION_QUICK],
		.unallocated = !job,
		.config = config ? realpath(config, path.text) : NULL,
		.progress = show_progress,
		.relay = relay,
	};
	struct pingpong pingpong;
	struct error error;
	int status = pingpong_run(&pingpong, nodes, config_file, &options, &error) < 0
			     ? command_fail("%s", error.text)
			     : conclude(&pingpong, config_file, job, arguments);

	pingpong_free(&pingpong);

	/* So that a script or a loop around it stops too. */
	if (pingpong.result.interrupted_by)
		raise(pingpong.result.interrupted_by);
	return status;
}

/* All that can be refused is, before any traffic. A mistake in the site's config stops only a run that drains. */
static int prepare(const char *nodes, uint32_t job, const struct arguments *arguments)
{
	const char *config = arguments->options[OPTION_CONFIG];
	bool drains = arguments->options[OPTION_DRAIN];
	struct config_file config_file;
	struct rc_settings settings;
	struct cluster cluster;
	struct error error;

	if (job_settings_read(environ, &settings, &error) < 0 ||
	    (drains && (setup_connect(&error) < 0 || cluster_load(&cluster, &error) < 0)))
		return command_fail("%s", error.text);
	bool broken = config_file_read(&config_file, config, &error) < 0;

	if (broken)
		fprintf(stderr, "%s\n", error.text);
	int status = broken && (drains || config) ? EXIT_MISUSE : coordinate(nodes, &config_file, job, arguments);

	config_file_free(&config_file);
	return status;
}

static int run(const struct arguments *arguments)
{
	uint32_t job = text_id(getenv("SLURM_JOB_ID"));
	const char *nodes = arguments->operand ? arguments->operand : getenv("SLURM_JOB_NODELIST");

	if (getenv(TASK_VARIABLE))
		return serve(arguments);
	if (arguments->options[OPTION_DRAIN] && geteuid() != 0)
		return command_fail("only root may use --drain");
	if (!nodes || !(job || (arguments->operand && geteuid() == 0)))
		return command_fail(
			"pingpong tests the nodes of a job; run \"salloc -N4 ib-check pingpong\", or put "
			"\"ib-check pingpong\" in a batch script");
	if (arguments->options[OPTION_REQUEUE] && !job)
		return command_fail("--requeue is for a batch script");

	/* Under "srun ib-check pingpong" every task comes here, and one is enough. */
	if (job && text_id(getenv("SLURM_PROCID")) != 0)
		return 0;
	return prepare(nodes, job, arguments);
}

const struct command pingpong_command = {
	.name = "pingpong",
	.operand = "NODES",
	.summary = "send real traffic between a job's nodes, and name the bad ports",
	.details = "Run inside an allocation, it tests reach, full-sized packets, latency and bandwidth between\n"
		   "the job's nodes, on each port that jobs use. NODES picks some of them. Root may also name\n"
		   "NODES outside any job, drained ones too.\n"
		   "Exit status: 0 ok, 1 warn, 2 fail, 3 unknown or misuse.\n",
	.examples = "  salloc -N64 ib-check pingpong\n"
		    "  ib-check pingpong --quick --requeue   # as the first line of a batch script\n"
		    "  ib-check pingpong --drain 'n[17-20]'\n",
	.options = TAKES(JSON) | TAKES(QUICK) | TAKES(REQUEUE) | TAKES(DRAIN) | TAKES(CONFIG),
	.run = run,
};
