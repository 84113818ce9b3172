/* The command line's options: one table, from which they are both parsed and described. */
#pragma once

#include "command.h"

enum request {
	REQUEST_RUN,
	REQUEST_HELP,
	REQUEST_VERSION,
	REQUEST_MISUSE
};

/* Takes the options from anywhere on the line, and leaves `optind` at the first of the other words. */
enum request options_parse(int argc, char **argv, struct arguments *arguments);

/* Returns 0 if the command takes all the options that were given, or else complains. */
int options_check(const struct command *command, const struct arguments *arguments);

void options_print(const struct command *command);
