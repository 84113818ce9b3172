#include <stdlib.h>

#include "cli/doctor/setup.h"
#include "cli/report/downtime.h"
#include "cli/view/login.h"

/* The drains are reported even if the controller will not show the nodes, whose notes have the link events. */
static int print(const struct arguments *arguments, const struct site *site, struct period period)
{
	struct painter painter = paint_for(stdout);
	struct login_status loaded;
	struct downtime downtime;
	struct node_event *events;
	struct error error;
	size_t count;

	if (node_events_load(site, period.from - DOWNTIME_LOOK_BACK / SECOND, &events, &count, &error) < 0)
		return command_fail("%s", error.text);
	const struct status *status = login_load_status(arguments, &loaded) == 0 ? &loaded.status : NULL;
	int result = downtime_tally(&downtime, events, count, period, status, &error);

	if (result == 0 && arguments->options[OPTION_JSON])
		downtime_print_json(&downtime, stdout);
	else if (result == 0)
		downtime_print(&downtime, &painter);
	downtime_free(&downtime);
	login_free_status(&loaded);
	free(events);
	return result < 0 ? command_fail("%s", error.text) : EXIT_SUCCESS;
}

static int run(const struct arguments *arguments)
{
	struct error error;
	struct site site;
	struct period period;

	if (login_read_period(arguments, &period) != 0)
		return EXIT_MISUSE;
	if (setup_connect(&error) < 0 || site_load(&site, &error) < 0)
		return command_fail("%s", error.text);
	if (!site.has_accounting)
		return command_fail("past drains are kept by slurmdbd, so the report needs "
				    "AccountingStorageType=accounting_storage/slurmdbd in slurm.conf; "
				    "\"ib-check status\" shows the present ones without it");
	return print(arguments, &site, period);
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
