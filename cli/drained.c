#include "command.h"

static int run(const struct arguments *arguments)
{
	return command_fail("drained is not built yet");
}

const struct command drained_command = {
	.name = "drained", .summary = "", .details = "", .examples = "", .run = run
};
