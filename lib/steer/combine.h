/* How a value of ours gets along with what the site or the user has already set. */
#pragma once

#include "model/variable.h"

/* Where to look for their settings. `find` is settings_find(), which a pure layer cannot call. */
struct surroundings {
	char *const *environment; /* a job's, or NULL for the site alone */
	const char *command;	  /* a step's command line and script, or NULL */
	struct setting (*find)(char *const environment[], enum library library, const char *name);
};

/*
 * Makes a variable safe to set there. It is unset if they have chosen otherwise, and where both values only exclude
 * things, theirs is merged in, because a value in the environment replaces the one in a file.
 */
void combine_variable(struct variables *variables, enum variable variable, const struct surroundings *surroundings);

/* The same for a value that the admin has forced, which yields only to a file that it cannot override. */
void combine_forced(struct variables *variables, enum variable variable, const struct surroundings *surroundings);
