#include "cli/check/output.h"
#include "cli/common/command.h"

static int print(const struct check *check, const struct arguments *arguments)
{
	struct check_result checked = check_result(check);

	if (arguments->options[OPTION_JSON])
		node_json_print(&checked, stdout);
	else
		node_table_print(&checked, stdout);
	return result_exit_status(check->verdict->severity);
}

static int run(const struct arguments *arguments)
{
	return command_with_check(arguments, print);
}

const struct command check_command = {
	.name = "check",
	.summary = "check this node's RDMA ports (the default)",
	.details = "Checks this node's RDMA ports, and changes nothing in Slurm.\n"
		   "Exit status: 0 ok, 1 warn, 2 fail, 3 unknown or misuse.\n",
	.examples = "  ib-check\n"
		    "  sudo ib-check --deep\n"
		    "  srun -N4 ib-check --json\n"
		    "  ib-check --config new.conf --node gpu07\n",
	.options = TAKES(JSON) | TAKES(DEEP) | TAKES_NODE_OPTIONS,
	.run = run,
};
