#include "check/result.h"
#include "cli/status/output.h"
#include "cli/view/login.h"

static int print(const struct status *status, const struct arguments *arguments)
{
	if (arguments->options[OPTION_AVOID]) {
		puts(status->doubtful.list);
		return EXIT_SUCCESS;
	}
	if (arguments->options[OPTION_JSON])
		status_print_json(status, stdout);
	else
		status_print(status, stdout);
	return result_exit_status(status_severity(status));
}

static int run(const struct arguments *arguments)
{
	if (arguments->options[OPTION_AVOID] && arguments->options[OPTION_JSON])
		return command_fail("--avoid prints only a hostlist, and takes no --json");
	return login_with_status(arguments, print);
}

const struct command status_command = {
	.name = "status",
	.operand = "NODES",
	.summary = "show the cluster's drains, faults and link events on one screen",
	.details =
		"Shows which nodes are drained, fail but are in service, warn, have a bad config or are not being\n"
		"checked, grouped by fault and switch; then what would have been drained in the week, its link\n"
		"events, and the versions and configs in use. With a hostlist, or \"all\", it shows those nodes\n"
		"and leaves nothing out.\n"
		"Exit status: 0 ok, 1 warn, 2 fail, 3 unchecked, unknown or misuse. With --avoid, 0 or 3.\n",
	.examples = "  ib-check status\n"
		    "  ib-check status 'gpu[01-16]' --since 1d\n"
		    "  sbatch --exclude=\"$(ib-check status --avoid)\" job.sh\n"
		    "  ib-check status --json | jq -r '.groups[] | select(.state == \"failing\").nodes'\n",
	.options = TAKES(JSON) | TAKES(SINCE) | TAKES(AVOID) | TAKES(CONFIG),
	.run = run,
};
