#include <stdlib.h>

#include "admin/drained.h"
#include "command.h"
#include "slurm/setup.h"

static int run(const struct arguments *arguments)
{
	struct painter painter = paint_for(stdout);
	struct drained drained;
	struct drain *drains;
	struct error error;
	size_t count;

	if (setup_connect(&error) < 0 || nodes_list_drains(&drains, &count, &error) < 0)
		return command_fail("%s", error.text);
	int result = drained_group(&drained, drains, count, &error);

	if (result == 0 && arguments->options[OPTION_JSON])
		drained_print_json(&drained, time(NULL), stdout);
	else if (result == 0)
		drained_print(&drained, time(NULL), &painter);
	drained_free(&drained);
	free(drains);
	return result < 0 ? command_fail("%s", error.text) : EXIT_SUCCESS;
}

const struct command drained_command = {
	.name = "drained",
	.summary = "list the nodes that ib-check has drained, by fault and switch",
	.details =
		"Lists the nodes that ib-check holds drained, with their whole reasons and their ages. They are\n"
		"grouped by fault and switch, the largest group first, so that one bad leaf stands out.\n",
	.examples = "  ib-check drained\n"
		    "  ib-check drained --json | jq -r '.drains[] | select(.resume_by_hand).node'\n",
	.options = TAKES(JSON),
	.run = run,
};
