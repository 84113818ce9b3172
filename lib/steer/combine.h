/* How a value of ours gets along with what the site or the user has already set. */
#pragma once

#include "model/variable.h"

/* Where to look for their settings. */
struct surroundings {
	char *const *environment; /* a job's, or NULL for the site alone */
	char *(*find)(char *const environment[], enum library library, const char *name); /* as settings_find() */
};

/*
 * Makes a variable safe to set there. It is unset if they have chosen otherwise, and where both values only exclude
 * things, theirs is merged in, because a value in the environment replaces the one in a file.
 */
void combine_variable(struct variables *variables, enum variable variable, const struct surroundings *surroundings);
