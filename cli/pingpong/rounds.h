/* Takes the tasks through the rounds. */
#pragma once

#include "cli/pingpong/session.h"

struct rounds_options {
	bool quick;	     /* no rates */
	int64_t duration;    /* of the ring's traffic in all; 0 for the shortest that gives rates */
	bool reads_counters; /* before and after */

	/* Unless NULL, it is asked before each stream, and ends the test by failing. */
	int (*may_go_on)(void *context, struct error *error);
	void *context;
};

/* Fills in and weighs the testbed of a session that has started. Returns how many rounds it took, or -1. */
int rounds_run(struct session *session, const struct rounds_options *options, struct error *error);
