#include "command.h"

static int run(const struct arguments *arguments)
{
	return command_fail("fabric is not built yet");
}

const struct command fabric_command = {
	.name = "fabric", .summary = "", .details = "", .examples = "", .run = run
};
