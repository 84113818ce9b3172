#include "command.h"

static int run(const struct arguments *arguments)
{
	return command_fail("doctor is not built yet");
}

const struct command doctor_command = {
	.name = "doctor", .summary = "", .details = "", .examples = "", .run = run
};
