/* Gives ports to expectations, no port twice, so that as many expectations are met as any choice could meet. */
#pragma once

#include "config/config.h"
#include "model/snapshot.h"

#define UNMATCHED (-1)

struct matching {
	const struct config *config;
	unsigned candidate_count;
	const struct port *candidates[MAX_PORTS]; /* those that can count, in the order in which to take them */
	int owners[MAX_PORTS];			  /* for each candidate, its expectation or UNMATCHED */
	unsigned met[CONFIG_MAX_EXPECTATIONS];	  /* for each expectation, how many ports it has */
};

/*
 * Whether the port has the name and the link layer that are expected. What was not read might fit, so it does. A
 * port that jobs are kept off counts only by its name.
 */
bool matching_concerns(const struct expectation *expectation, const struct port *port);

/* Fills in `owners` and `met`. Named ports are matched first, then counts, the fastest first. */
void matching_solve(struct matching *matching);
