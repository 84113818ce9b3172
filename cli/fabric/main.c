#include <string.h>
#include <unistd.h>

#include "cli/common/command.h"
#include "cli/doctor/setup.h"
#include "cli/fabric/fabric.h"
#include "cli/fabric/sweep.h"
#include "slurm/cluster.h"
#include "util/file.h"
#include "util/macros.h"

/* A terminal gets one line that counts down, and a log gets a line a minute. */
static void wait_until(int64_t end, const struct subnet *subnet)
{
	bool terminal = isatty(STDERR_FILENO);

	for (int64_t left; (left = end - clock_uptime()) > 0; clock_sleep(MIN(left, terminal ? SECOND : MINUTE))) {
		int seconds = (int)((left + SECOND - 1) / SECOND);

		fprintf(stderr, "Watching the counters of %u nodes: %d:%02d left%s", subnet->node_count,
			seconds / 60, seconds % 60, terminal ? " \r" : "\n");
	}
	if (terminal)
		fputs("\033[K", stderr);
}

static int watch(struct sweep *sweep, int64_t span, struct error *error)
{
	sweep->before = sweep->subnet;
	sweep->subnet = NULL;
	wait_until(sweep->before->taken + span, sweep->before);
	return sweep_run(sweep, error);
}

static int print(const struct sweep_verdict *verdict, const struct arguments *arguments, struct error *error)
{
	struct painter painter = paint_for(stdout);

	if (arguments->options[OPTION_DOT])
		return fabric_dot_print(verdict, stdout, error);
	if (arguments->options[OPTION_JSON])
		fabric_json_print(verdict, stdout);
	else
		fabric_table_print(verdict, &painter);
	return 0;
}

static int64_t watch_span(const struct arguments *arguments)
{
	return arguments->options[OPTION_WATCH] ? text_duration(arguments->options[OPTION_WATCH]) : 0;
}

/* What can go wrong here does so before time is spent on a sweep. */
static int prepare(struct sweep *sweep, const struct arguments *arguments, struct error *error)
{
	const char *save = arguments->options[OPTION_SAVE], *expect = arguments->options[OPTION_EXPECT];
	struct cluster cluster; /* loaded to make sure of the controller */

	if ((save && file_find_folder(save, error) < 0) || (expect && sweep_expect(sweep, expect, error) < 0))
		return -1;
	return arguments->options[OPTION_DRAIN] && (setup_connect(error) < 0 || cluster_load(&cluster, error) < 0)
		       ? -1
		       : 0;
}

static int sweep(const struct check *check, const struct arguments *arguments)
{
	const char *save = arguments->options[OPTION_SAVE];
	int64_t span = watch_span(arguments);
	struct sweep sweep;
	struct error error;

	if (sweep_open(&sweep, check, arguments->operand, &error) < 0)
		return command_fail("%s", error.text);
	bool failed = prepare(&sweep, arguments, &error) < 0 || sweep_run(&sweep, &error) < 0 ||
		      (save && sweep_save(&sweep, save, &error) < 0) || (span && watch(&sweep, span, &error) < 0) ||
		      (arguments->options[OPTION_DRAIN] && sweep_drain_hosts(&sweep, &error) < 0) ||
		      print(&sweep.verdict, arguments, &error) < 0;
	int status = failed ? command_fail("%s", error.text) : report_exit_status(sweep.verdict.severity);
	sweep_close(&sweep);
	return status;
}

static int run(const struct arguments *arguments)
{
	const char *save = arguments->options[OPTION_SAVE];
	int64_t span = watch_span(arguments);

	if (arguments->options[OPTION_WATCH] && (span < SECOND || span > DAY))
		return command_fail("--watch: expected a time from 1s to 1d, such as 5m, not \"%.40s\"",
				    arguments->options[OPTION_WATCH]);
	if (arguments->options[OPTION_JSON] && arguments->options[OPTION_DOT])
		return command_fail("choose one of --json and --dot");
	if (save && (!save[0] || strcmp(save, "-") == 0))
		return command_fail("--save needs the name of a file, since the report goes to standard output");
	return command_with_check(arguments, sweep);
}

const struct command fabric_command = {
	.name = "fabric",
	.operand = "PORT",
	.summary = "sweep the subnet for bad links, rising counters and a missing subnet manager",
	.details = "Sweeps the InfiniBand subnet of PORT, or of this node's first ACTIVE port, and prints\n"
		   "a line for each bad link. It needs root, and changes and clears nothing in the fabric.\n"
		   "With --expect it also names missing switches and links, and cables that were moved.\n"
		   "Exit status: 0 ok, 1 warn, 2 fail, 3 unknown or misuse.\n",
	.examples = "  ib-check fabric\n"
		    "  ib-check fabric mlx5_4:1 --watch 5m\n"
		    "  ib-check fabric --save fabric.net\n"
		    "  ib-check fabric --expect fabric.net\n"
		    "  ib-check fabric --dot | dot -Tsvg >fabric.svg\n",
	.options = TAKES(JSON) | TAKES(DOT) | TAKES(WATCH) | TAKES(SAVE) | TAKES(EXPECT) | TAKES(DRAIN) |
		   TAKES(CONFIG) | TAKES(NODE),
	.run = run,
};
