/* What the commands for a login node share. Each returns 0, or else complains and returns EXIT_MISUSE. */
#pragma once

#include "cli/common/command.h"
#include "cli/view/status.h"

/* Reads --since and --until. */
int login_read_period(const struct arguments *arguments, struct period *period);

/*
 * Reads the config, which says what nodes publish. Like a node, it goes on with the good lines of a bad one. The
 * file is to be freed either way.
 */
int login_read_config(const struct arguments *arguments, struct config_file *file);

/* A view, and all that it points into. */
struct login {
	struct config_file config;
	struct node_table nodes;
	struct cluster_view view;
};

/* Loads that of the operand's nodes, with one call to the controller. It is to be freed either way. */
int login_load(const struct arguments *arguments, struct login *login);
void login_free(struct login *login);

/* Loads the status of the operand's nodes, and returns the exit status that `show` gives for it. */
int login_with_status(const struct arguments *arguments,
		      int (*show)(const struct status *status, const struct arguments *arguments));
