/* Starts the tasks and takes them through the rounds. */
#pragma once

#include "pingpong/roster.h"

struct rounds_options {
	bool quick;	    /* no rates */
	bool unallocated;   /* see step.h */
	const char *config; /* likewise */

	/* Takes word of what is under way, and NULL when nothing is any longer. */
	void (*progress)(const char *text);

	/* Takes what srun and the tasks print on their standard error. */
	void (*relay)(const char *line);
};

struct rounds_result {
	unsigned rounds;
	int interrupted_by; /* the signal that made it fail, or 0 */
};

/* Fills in and weighs a roster of bare nodes. A node or a port that is lost on the way is no failure. */
int rounds_run(struct roster *roster, const struct rounds_options *options, struct rounds_result *result,
	       struct error *error);
