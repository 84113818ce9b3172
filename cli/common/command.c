#include "cli/common/command.h"

#include <unistd.h>

#include "cli/common/rc.h"
#include "probe/port_query.h"
#include "state/record_file.h"
#include "util/file.h"

int command_fail(const char *format, ...)
{
	char line[1024];
	va_list args;

	va_start(args, format);
	text_format_clean(line, sizeof(line), format, args);
	va_end(args);
	fprintf(stderr, "ib-check: %s\n", line);
	return EXIT_MISUSE;
}

static void complain(const char *text)
{
	command_fail("%s", text);
}

/* Slurm's name for a node need not be its host name. In a job Slurm gives it, and otherwise the record has it. */
static const char *node_name(const struct arguments *arguments, struct record *record)
{
	if (arguments->options[OPTION_NODE] || arguments->options[OPTION_ROOT])
		return arguments->options[OPTION_NODE];
	if (getenv("SLURMD_NODENAME"))
		return getenv("SLURMD_NODENAME");
	return record_file_load(record, IGNORED) == 0 ? record->node : NULL;
}

int command_load_check(const struct arguments *arguments, struct check *check, struct error *error)
{
	const char *root = arguments->options[OPTION_ROOT], *state = arguments->options[OPTION_STATE_DIR];
	struct record record = { 0 };

	/* A copied tree has nothing to do with this node's history, nor with its probes. */
	struct check_options options = {
		.node = node_name(arguments, &record),
		.config = arguments->options[OPTION_CONFIG],
		.root = root,
		.state_folder = state || root ? state : STATE_FOLDER,
		.reads_details = arguments->reads_details,
		.saves_history = state != NULL,
		.lock_folder = root ? state : RUN_FOLDER,
		.depth = arguments->options[OPTION_DEEP] ? DEPTH_DEEP : DEPTH_SYSFS,
		.query_port = port_query_run,
		.loopback = loopback_try,
		.complain = complain,
	};

	if (arguments->fill_options)
		arguments->fill_options(&options);
	int result = check_open(check, &options, error);

	record_clear(&record);
	return result;
}

/* --node chooses the config's lines, and reaches no other node. */
static void say_whose_ports(const struct arguments *arguments, const struct check *check)
{
	struct record record = { 0 };
	const char *own = node_name(&(struct arguments){ 0 }, &record);

	own = own ? own : check->host;
	if (!arguments->options[OPTION_ROOT] && strcmp(own, check->node) != 0)
		command_fail("these are the ports and the history of this host, %s; --node only applies the config "
			     "of %s",
			     own, check->node);
	record_clear(&record);
}

int command_open_check(const struct arguments *arguments, struct check *check)
{
	const char *root = arguments->options[OPTION_ROOT];
	struct error error;
	int result = command_load_check(arguments, check, &error);

	if (result < 0)
		fprintf(stderr, "%s\n", error.text);
	else if (root && access(file_path(root, "sys").text, F_OK) < 0)
		result = command_fail("--root: \"%s\" has no sys folder", root);
	if (result != 0)
		check_close(check);
	else if (arguments->options[OPTION_NODE])
		say_whose_ports(arguments, check);
	return result == 0 ? 0 : EXIT_MISUSE;
}

int command_with_check(const struct arguments *arguments,
		       int (*use)(const struct check *check, const struct arguments *arguments))
{
	struct check check;
	struct error error;

	if (command_open_check(arguments, &check) != 0)
		return EXIT_MISUSE;
	int result = check_run(&check, &error);
	int status = result < 0 ? command_fail("%s", error.text) : use(&check, arguments);
	check_close(&check);
	return status;
}
