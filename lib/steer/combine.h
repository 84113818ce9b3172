/* How a value of ours gets along with what the site or the user has already set. */
#pragma once

#include "model/variable.h"

/* What the site, or a job's user, has chosen. */
struct choices {
	const struct settings *files;
	char *const *environment; /* a job's, or NULL for the site */
	const char *command;	  /* a step's command line and script, or NULL */
};

/*
 * Makes a variable safe to set there. It is unset if they have chosen otherwise, and where both values only exclude
 * things, theirs is merged in, because a value in the environment replaces the one in a file.
 */
void combine_variable(struct variables *variables, enum variable variable, const struct choices *choices);
