/* Which nodes are verified together, and with which partners. Pure. */
#pragma once

#include "cli/slurm/candidates.h"
#include "model/node_table.h"

/* So that most idle nodes stay free for jobs, and the test does not fill the fabric. */
#define BATCH_SUBJECTS 64

struct batch {
	unsigned subject_count, count;
	const struct candidate *nodes[2 * BATCH_SUBJECTS + 3]; /* the subjects, and then their partners */
};

/* Adds a subject, unless the batch is full or of another kind of node: those may be on another fabric. */
bool batch_take(struct batch *batch, const struct candidate *subject);

/*
 * Adds idle nodes of the subjects' partition that do not fail their own check: like ones first, then those without
 * a finding, then the nearest by name. Returns whether there are enough nodes for a test.
 */
bool batch_add_partners(struct batch *batch, const struct candidates *candidates, const struct node_table *table);
