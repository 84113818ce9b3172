/* How a value of ours gets along with what the site or the user has already set. */
#pragma once

#include "model/script.h"

/* What the site, or a job's user, has chosen. */
struct choices {
	const struct settings *files;
	char *const *environment; /* a job's, or NULL for the site */
	struct script script;
	const char *doubt; /* what of the job's files could not be read or followed; NULL or empty for none */
};

/*
 * Makes a variable safe to set there. It is unset if they have chosen otherwise, and where both values only exclude
 * things, theirs is merged in, because a value in the environment replaces the one in a file. Returns why
 * it was unset, or NULL.
 */
const char *combine_variable(struct variables *variables, enum variable variable, const struct choices *choices);

/* What a job's library would find without us, or NULL. Files that have not been read may be NULL. */
const char *combine_their_value(const struct choices *user, const struct settings *site, enum variable variable);
