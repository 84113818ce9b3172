#include <stdio.h>
#include <stdlib.h>

#include "cli/common/command.h"

static int run(const struct arguments *arguments)
{
	const char *name = arguments->operand;
	struct check check;
	struct error error;

	if (arguments->options[OPTION_ROOT] && !arguments->options[OPTION_STATE_DIR])
		return command_fail("a tree under --root has a history only with --state-dir");
	if (command_open_check(arguments, &check) != 0)
		return EXIT_MISUSE;
	int count = node_history_forget(&check, name, &error);
	check_close(&check);
	if (count < 0)
		return command_fail("%s", error.text);
	if (count == 0 && name)
		return command_fail("the history has no port \"%s\"", name);
	printf("Forgot the past of %d port%s.\n", count, count == 1 ? "" : "s");
	return EXIT_SUCCESS;
}

const struct command forget_command = {
	.name = "forget",
	.operand = "PORT",
	.summary = "accept a repair or a removed cable",
	.details = "Drops the history of a port, a device or a PCI address; with none named, of all.\n"
		   "A port that is down then counts as unused until it is next ACTIVE.\n"
		   "This node's own history is root's to change.\n",
	.examples = "  ib-check forget mlx5_3:1\n"
		    "  ib-check forget\n",
	.options = TAKES_NODE_OPTIONS,
	.run = run,
};
