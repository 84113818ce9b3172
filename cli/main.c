/* ib-check, the command. */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "cli/capture/main.h"
#include "cli/common/command.h"
#include "util/macros.h"
#include "util/paths.h"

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
	enum request request = options_parse(argc, argv, &arguments);
	const char *name = optind < argc ? argv[optind++] : NULL;
	const struct command *command = name ? find_command(name) : commands[0];

	if (request == REQUEST_MISUSE)
		return command_fail("see \"ib-check --help\"");
	if (request == REQUEST_VERSION)
		return puts("ib-check " IB_CHECK_VERSION) < 0;
	if (!command)
		return command_fail("unknown command \"%s\"; see \"ib-check --help\"", name);
	if (request == REQUEST_HELP) {
		print_help(command, name != NULL);
		return 0;
	}
	if (command->operand && optind < argc)
		arguments.operand = argv[optind++];
	if (optind < argc)
		return command_fail("unexpected \"%s\"; see \"ib-check %s --help\"", argv[optind], command->name);
	arguments.reads_details = command->reads_details || arguments.options[OPTION_JSON];
	return options_check(command, &arguments) == 0 ? capture_run_command(command, &arguments) : EXIT_MISUSE;
}

int main(int argc, char **argv)
{
	/* getopt names the program in its own messages. */
	argv[0] = "ib-check";
	int status = dispatch(argc, argv);

	return fflush(stdout) != 0 || ferror(stdout) ? command_fail("cannot write the output") : status;
}
