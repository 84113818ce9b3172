/* ib-check, the command: its subcommands, and one table from which options are both parsed and described. */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "cli/capture/capture.h"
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

/*
 * Takes the options from anywhere on the line, and leaves `optind` at the first of the other words. Returns 'h' or
 * 'V' if one of those was given, '?' for a mistake, or else 0.
 */
static int options_parse(int argc, char **argv, struct arguments *arguments)
{
	struct option options[OPTION_COUNT + 3] = {
		[OPTION_COUNT] = { "help", no_argument, NULL, 'h' },
		[OPTION_COUNT + 1] = { "version", no_argument, NULL, 'V' },
	};
	int request = 0;

	for (int i = 0; i < OPTION_COUNT; i++)
		options[i] = (struct option){ table[i].name, table[i].value != NULL, NULL, FIRST_ID + i };
	for (int id; request != '?' && (id = getopt_long(argc, argv, "hV", options, NULL)) != -1;) {
		if (id < FIRST_ID)
			request = id;
		else
			arguments->options[id - FIRST_ID] = optarg ? optarg : "";
	}
	return request;
}

static int options_check(const struct command *command, const struct arguments *arguments)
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

static void options_print(const struct command *command)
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

/* The first is the default. */
static const struct command *const commands[] = {
	&check_command,	 &explain_command,  &env_command,    &forget_command,  &init_command,
	&doctor_command, &drained_command,  &fabric_command, &job_command,     &status_command,
	&report_command, &pingpong_command, &verify_command, &capture_command,
};

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (strcmp(name, commands[i]->name) == 0)
			return commands[i];
	return NULL;
}

static void print_help(const struct command *command, bool named)
{
	printf("Usage: ib-check %s [OPTION]...", named ? command->name : "[COMMAND]");
	if (command->operand)
		printf(" [%s]", command->operand);
	printf("\n\n%s\n", command->details);
	if (!named) {
		puts("Commands:");
		for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
			printf("  %-9s %s\n", commands[i]->name, commands[i]->summary);
		putchar('\n');
	}
	if (command->print_operands)
		command->print_operands();
	puts("Options:");
	options_print(command);
	printf("\nExamples:\n%s", command->examples);
	if (!named)
		puts("\nNew here? \"ib-check doctor\" says what to set up. Each command has its own --help.");
}

static int dispatch(int argc, char **argv)
{
	struct arguments arguments = { 0 };
	int request = options_parse(argc, argv, &arguments);
	const char *name = optind < argc ? argv[optind++] : NULL;
	const struct command *command = name ? find_command(name) : commands[0];

	if (request == '?')
		return command_fail("see \"ib-check --help\"");
	if (request == 'V')
		return puts("ib-check " IB_CHECK_VERSION) < 0;
	if (!command)
		return command_fail("unknown command \"%s\"; see \"ib-check --help\"", name);
	if (request == 'h') {
		print_help(command, name != NULL);
		return 0;
	}
	if (command->operand && optind < argc)
		arguments.operand = argv[optind++];
	if (optind < argc)
		return command_fail("unexpected \"%s\"; see \"ib-check %s --help\"", argv[optind], command->name);
	arguments.reads_details = command->reads_details || arguments.options[OPTION_JSON];
	return options_check(command, &arguments) == 0 ? replay_run_command(command, &arguments) : EXIT_MISUSE;
}

int main(int argc, char **argv)
{
	/* getopt names the program in its own messages. */
	argv[0] = "ib-check";
	int status = dispatch(argc, argv);

	return fflush(stdout) != 0 || ferror(stdout) ? command_fail("cannot write the output") : status;
}
