#include "command.h"

static int run(const struct arguments *arguments)
{
	return command_fail("explain is not built yet");
}

const struct command explain_command = {
	.name = "explain", .summary = "", .details = "", .examples = "", .run = run
};
