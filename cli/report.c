#include <stdlib.h>

#include "admin/downtime.h"
#include "login.h"
#include "slurm/setup.h"
#include "util/macros.h"
#include "util/wall_clock.h"

static int print(const struct arguments *arguments, const struct site *site, int64_t span)
{
	struct painter painter = paint_for(stdout);
	int64_t now = wall_clock_now(), from = MAX(now - span / SECOND, 0);
	struct downtime downtime;
	struct node_event *events;
	struct error error;
	size_t count;

	if (node_events_load(site, from - DOWNTIME_LOOK_BACK / SECOND, &events, &count, &error) < 0)
		return command_fail("%s", error.text);
	int result = downtime_tally(&downtime, events, count, from, now, &error);

	if (result == 0 && arguments->options[OPTION_JSON])
		downtime_print_json(&downtime, stdout);
	else if (result == 0)
		downtime_print(&downtime, &painter);
	downtime_free(&downtime);
	free(events);
	return result < 0 ? command_fail("%s", error.text) : EXIT_SUCCESS;
}

static int run(const struct arguments *arguments)
{
	struct error error;
	struct site site;
	int64_t span;

	if (login_read_since(arguments, &span) != 0)
		return EXIT_MISUSE;
	if (setup_connect(&error) < 0 || site_load(&site, &error) < 0)
		return command_fail("%s", error.text);
	if (!site.has_accounting)
		return command_fail("past drains are kept by slurmdbd, so the report needs "
				    "AccountingStorageType=accounting_storage/slurmdbd in slurm.conf; "
				    "\"ib-check status\" shows the present ones without it");
	return print(arguments, &site, span);
}

const struct command report_command = {
	.name = "report",
	.summary = "count drains and node-hours lost, by link and by switch",
	.details = "Counts ib-check's drains and the node-hours that they cost, by link, by switch and by fault.\n"
		   "Repeat offenders come first. It needs Slurm's accounting (slurmdbd).\n"
		   "Exit status: 0, or 3 if it cannot tell.\n",
	.examples = "  ib-check report\n"
		    "  ib-check report --since 30d --json | jq '.links[] | select(.repeat)'\n",
	.options = TAKES(JSON) | TAKES(SINCE),
	.run = run,
};
