#include "command.h"

static int run(const struct arguments *arguments)
{
	return command_fail("init is not built yet");
}

const struct command init_command = { .name = "init", .summary = "", .details = "", .examples = "", .run = run };
