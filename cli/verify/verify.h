/* Proves nodes with traffic, a batch at a time, and applies the drain rule to what comes of it. */
#pragma once

#include "cli/pingpong/pingpong.h"

#define VERIFY_DURATION MINUTE

/* So that most idle nodes stay free for jobs, and the test does not fill the fabric. */
#define BATCH_SUBJECTS 64

struct verified {
	char node[NODE_NAME_SIZE];
	struct proof proof;
	bool skipped; /* it was not named, and is not ready for a test */
	bool done;
	char action[MESSAGE_SIZE]; /* what became of its drain; empty if it is in service and has passed */
};

struct batch {
	unsigned subject_count, count;
	const struct candidate *nodes[2 * BATCH_SUBJECTS + 3]; /* the subjects, and then their partners */
	struct verified *subjects[BATCH_SUBJECTS];
};

/* Adds a subject, unless the batch is full or of another kind of node: those may be on another fabric. */
bool batch_take(struct batch *batch, const struct candidate *candidate, struct verified *subject);

/*
 * Adds idle nodes of the subjects' partition that do not fail their own check: like ones first, then those without
 * a finding, then the nearest by name. Returns whether there are enough nodes for a test.
 */
bool batch_add_partners(struct batch *batch, const struct candidates *candidates, const struct node_table *table);

/*
 * After a test that found a rail split, gives the nodes that the subject reached, without the subjects that are
 * done. Returns whether one is in service and was not `named`, so that they are a fabric and not a rack cut off.
 */
bool batch_find_piece(const struct batch *whole, const struct testbed *testbed, unsigned subject, bool named,
		      struct batch *piece);

/* Gives a piece the two partners that a rate needs, from beyond those that it has. */
void batch_fill_piece(struct batch *piece, const struct batch *whole, const struct candidates *candidates,
		      const struct node_table *table);

struct verify {
	/* What is asked for. The rest starts as zero. */
	const char *named; /* a hostlist; NULL for those that we have drained, or with `idle` all idle ones */
	bool idle;
	struct config_file config_file;
	struct test_options options;

	/* Loaded afresh for each batch. */
	struct candidates candidates;
	struct node_table table;

	size_t count;
	struct verified *nodes; /* in natural order; after a failure, some are not done */
	struct findings asides; /* about partners, or about no one node */
	bool others_fail;	/* one of those is a failure that a second fabric does not explain */
	int interrupted_by;	/* a signal, or 0 */
};

/* The controller must be connected. Whatever it returns, verify_free() must follow. */
int verify_run(struct verify *verify, struct error *error);
void verify_free(struct verify *verify);

/* The worst of the nodes that were meant to be tested, or else a failure among the asides. */
enum severity verify_worst(const struct verify *verify);
