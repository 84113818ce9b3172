#include <stdlib.h>

#include "cli/report/downtime.h"
#include "cli/view/login.h"

static int run(const struct arguments *arguments)
{
	struct period period;
	struct site site;
	struct node_event *events;
	size_t count;
	struct login login;
	struct downtime downtime;
	struct error error;

	if (login_read_period(arguments, &period) != 0)
		return EXIT_MISUSE;
	if (setup_connect(&error) < 0 || site_load(&site, &error) < 0)
		return command_fail("%s", error.text);
	if (!site.has_accounting)
		return command_fail("past drains are kept by slurmdbd, so the report needs "
				    "AccountingStorageType=accounting_storage/slurmdbd in slurm.conf; "
				    "\"ib-check status\" shows the present ones without it");
	if (node_events_load(&site, period.from - DOWNTIME_LOOK_BACK / SECOND, &events, &count, &error) < 0)
		return command_fail("%s", error.text);

	/* If the controller hides the nodes, the report lacks their link events but still has the drains. */
	const struct cluster_view *view = login_load(arguments, &login) == 0 ? &login.view : NULL;

	downtime_tally(&downtime, events, count, period, view);
	if (arguments->options[OPTION_JSON])
		downtime_print_json(&downtime, stdout);
	else
		downtime_print(&downtime, stdout);
	downtime_free(&downtime);
	login_free(&login);
	free(events);
	return EXIT_SUCCESS;
}

const struct command report_command = {
	.name = "report",
	.summary = "count drains and node-hours lost, by link and by switch",
	.details = "Counts ib-check's drains, the node-hours that they cost and the time to repair, by link, by\n"
		   "switch and by fault. Repeat offenders come first. Then it ranks the links that had events in\n"
		   "the past week, but no drain. It needs Slurm's accounting (slurmdbd).\n"
		   "Exit status: 0, or 3 if it cannot tell.\n",
	.examples = "  ib-check report\n"
		    "  ib-check report --since 2026-11-01 --until 2026-12-01\n"
		    "  ib-check report --since 30d --json | jq '.links[] | select(.repeat)'\n",
	.options = TAKES(JSON) | TAKES(SINCE) | TAKES(UNTIL),
	.run = run,
};
