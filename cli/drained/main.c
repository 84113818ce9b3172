#include "cli/view/login.h"

static int run(const struct arguments *arguments)
{
	struct painter painter = paint_for(stdout);
	struct login_status loaded;
	int result = login_load_status(arguments, &loaded);

	if (result == 0 && arguments->options[OPTION_JSON])
		status_print_drained_json(&loaded.status, stdout);
	else if (result == 0)
		status_print_drained(&loaded.status, &painter);
	login_free_status(&loaded);
	return result;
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
