#pragma once

#include "cli/common/command.h"

/* Runs a command. Where its --root is a capture, packed or not, the command's check is of the captured node. */
int capture_run_command(const struct command *command, const struct arguments *arguments);
