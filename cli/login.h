/* What the commands for a login node share. Each returns 0, or else complains and returns EXIT_MISUSE. */
#pragma once

#include "command.h"

/* Reads --since, in milliseconds. */
int login_read_since(const struct arguments *arguments, int64_t *span);

/*
 * Reads the config, which says what nodes publish. Like a node, it goes on with the good lines of a bad one. The
 * file is to be freed either way.
 */
int login_read_config(const struct arguments *arguments, struct config_file *file);
