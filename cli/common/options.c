/* The command line's options: one table, from which they are both parsed and described. */
#include <getopt.h>
#include <stdio.h>

#include "cli/common/command.h"
#include "util/paths.h"

#define FIRST_ID 256 /* past the letters */

static const struct {
	const char *name, *value, *meaning;
} table[OPTION_COUNT] = {
	[OPTION_JSON] = { "json", NULL, "print one line of JSON" },
	[OPTION_DEEP] = { "deep", NULL, "also ask the fabric, and send a message through each adapter" },
	[OPTION_DOT] = { "dot", NULL, "print a Graphviz picture, with the bad links in red" },
	[OPTION_WATCH] = { "watch", "TIME", "read the counters again after TIME, such as 5m, and report rises" },
	[OPTION_SAVE] = { "save", "FILE", "write the subnet to FILE, as ibnetdiscover would" },
	[OPTION_EXPECT] = { "expect", "FILE", "compare the cabling with FILE, from --save or ibnetdiscover" },
	[OPTION_SINCE] = { "since", "TIME", "look back this far, such as 30d, or to a date; 7d by default" },
	[OPTION_UNTIL] = { "until", "TIME", "stop at this date, such as 2026-12-01, or this long ago" },
	[OPTION_AVOID] = { "avoid", NULL, "print only a hostlist of the doubtful nodes, for --exclude=" },
	[OPTION_QUICK] = { "quick", NULL, "test only whether messages get through" },
	[OPTION_IDLE] = { "idle", NULL, "test idle nodes that are in service, and drain those that fail" },
	[OPTION_DURATION] = { "duration", "TIME", "send traffic for TIME in all, such as 5m" },
	[OPTION_MIN_RATE] = { "min-rate", "GBPS", "fail a port that does less than this many Gb/s" },
	[OPTION_REQUEUE] = { "requeue", NULL, "move this batch job off the nodes at fault" },
	[OPTION_DRAIN] = { "drain", NULL, "drain the hosts at fault" },
	[OPTION_ROOT] = { "root", "DIR", "take devices from DIR/sys and DIR/dev alone, or from a capture" },
	[OPTION_CONFIG] = { "config", "FILE", "read FILE in place of " CONFIG_PATH },
	[OPTION_NODE] = { "node", "NAME", "judge this host's ports by the config of that node" },
	[OPTION_STATE_DIR] = { "state-dir", "DIR", "keep the history in DIR, and write it" },
};

enum request options_parse(int argc, char **argv, struct arguments *arguments)
{
	struct option options[OPTION_COUNT + 3] = {
		[OPTION_COUNT] = { "help", no_argument, NULL, 'h' },
		[OPTION_COUNT + 1] = { "version", no_argument, NULL, 'V' },
	};
	enum request request = REQUEST_RUN;

	for (int i = 0; i < OPTION_COUNT; i++)
		options[i] = (struct option){ table[i].name, table[i].value != NULL, NULL, FIRST_ID + i };
	for (int id; (id = getopt_long(argc, argv, "hV", options, NULL)) != -1;) {
		if (id == 'h' || id == 'V')
			request = id == 'h' ? REQUEST_HELP : REQUEST_VERSION;
		else if (id < FIRST_ID)
			return REQUEST_MISUSE;
		else
			arguments->options[id - FIRST_ID] = optarg ? optarg : "";
	}
	return request;
}

int options_check(const struct command *command, const struct arguments *arguments)
{
	for (int i = 0; i < OPTION_COUNT; i++) {
		if (arguments->options[i] && table[i].value && !arguments->options[i][0])
			return command_fail("--%s needs a %s", table[i].name, table[i].value);
		if (arguments->options[i] && !(command->options & 1U << i))
			return command_fail("%s takes no --%s; see \"ib-check %s --help\"", command->name,
					    table[i].name, command->name);
	}
	return 0;
}

void options_print(const struct command *command)
{
	for (int i = 0; i < OPTION_COUNT; i++) {
		struct phrase usage;

		text_format(usage.text, sizeof(usage.text), "--%s %s", table[i].name,
			    table[i].value ? table[i].value : "");
		if (command->options & 1U << i)
			printf("  %-18s %s\n", usage.text, table[i].meaning);
	}
	printf("  %-18s %s\n  %-18s %s\n", "-h, --help", "print this help", "-V, --version", "print the version");
}
