#include "admin/status.h"
#include "login.h"
#include "report/report.h"
#include "slurm/setup.h"
#include "util/wall_clock.h"

static int run(const struct arguments *arguments)
{
	struct painter painter = paint_for(stdout);
	struct config_file config = { 0 };
	struct node_notes notes = { 0 };
	struct cluster_view view = { 0 };
	struct status status = { 0 };
	struct error error;
	int64_t span;
	int result;

	if (login_read_since(arguments, &span) != 0 || login_read_config(arguments, &config) != 0) {
		result = EXIT_MISUSE;
	} else if (setup_connect(&error) < 0 || node_notes_load(&notes, &error) < 0 ||
		   cluster_view_build(&view, &notes, &config, wall_clock_now(), &error) < 0 ||
		   status_build(&status, &view, arguments->operand, span, &error) < 0) {
		result = command_fail("%s", error.text);
	} else {
		if (arguments->options[OPTION_JSON])
			status_print_json(&status, stdout);
		else
			status_print(&status, &painter);
		result = report_exit_status(status_severity(&status));
	}
	status_free(&status);
	cluster_view_free(&view);
	node_notes_free(&notes);
	config_file_free(&config);
	return result;
}

const struct command status_command = {
	.name = "status",
	.operand = "NODES",
	.summary = "show the cluster's drains, faults and link events on one screen",
	.details =
		"Shows which nodes are drained, fail but are in service, would be drained, or warn, grouped by\n"
		"fault and switch; then the week's fabric events and link events. With a hostlist, or \"all\", it\n"
		"shows those nodes and leaves nothing out.\n"
		"Exit status: 0 ok, 1 warn, 2 fail, 3 unknown or misuse.\n",
	.examples = "  ib-check status\n"
		    "  ib-check status 'gpu[01-16]' --since 1d\n"
		    "  ib-check status --json | jq -r '.groups[] | select(.state == \"failing\").nodes'\n",
	.options = TAKES(JSON) | TAKES(SINCE) | TAKES(CONFIG),
	.run = run,
};
