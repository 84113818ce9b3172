#include "cli/verify/verify.h"

#include <signal.h>
#include <unistd.h>

#include "cli/doctor/setup.h"
#include "cli/pingpong/traffic_options.h"

static int verify_and_print(const struct verify_request *request, bool as_json)
{
	struct painter painter = paint_for(stdout);
	struct verify verify;
	struct error error;
	int result = verify_run(&verify, request, &error);

	if (as_json)
		verify_print_json(&verify, stdout);
	else if (result == 0 && verify.count == 0)
		puts(request->idle ? "No node is idle." : "ib-check holds no node drained.");
	else
		verify_print(&verify, &painter);
	fflush(stdout);
	int status = result < 0 ? command_fail("%s", error.text) : report_exit_status(verify_worst(&verify));

	verify_free(&verify);
	if (verify.interrupted_by)
		raise(verify.interrupted_by);
	return status;
}

static int run(const struct arguments *arguments)
{
	struct config_file config_file;
	struct verify_request request = {
		.nodes = arguments->operand,
		.idle = arguments->options[OPTION_IDLE],
		.config_file = &config_file,
		.announce = traffic_announce,
	};
	struct error error;
	struct path path;
	int status = EXIT_MISUSE;

	if (geteuid() != 0)
		return command_fail("only root may verify nodes; in a job, run \"ib-check pingpong\"");
	if (traffic_read_options(arguments, &request.options, &path, &error) < 0 || setup_connect(&error) < 0)
		return command_fail("%s", error.text);
	if (!request.options.rounds.duration)
		request.options.rounds.duration = VERIFY_DURATION;
	if (config_file_read(&config_file, arguments->options[OPTION_CONFIG], &error) < 0)
		fprintf(stderr, "%s\n", error.text);
	else
		status = verify_and_print(&request, arguments->options[OPTION_JSON]);
	config_file_free(&config_file);
	return status;
}

const struct command verify_command = {
	.name = "verify",
	.operand = "NODES",
	.summary = "prove a repair with traffic, and resume the node",
	.details =
		"Tests NODES, or else each node that ib-check holds drained and whose own check passes. It sends\n"
		"traffic to sound idle nodes for a minute, and compares the error counters before and after.\n"
		"A node that passes is resumed. One that fails stays drained, with the new reason. Another's\n"
		"drain is never lifted. Needs root.\n"
		"Exit status: 0 ok, 1 warn, 2 fail, 3 unknown or misuse.\n",
	.examples = "  ib-check verify n17                 # after a repair\n"
		    "  ib-check verify --duration 10m      # all that are ready\n"
		    "  ib-check verify --idle --min-rate 350\n",
	.options = TAKES(JSON) | TAKES(IDLE) | TAKES(DURATION) | TAKES(MIN_RATE) | TAKES(CONFIG),
	.run = run,
};
