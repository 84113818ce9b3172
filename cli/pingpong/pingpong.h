/* One ping-pong, from a list of nodes to findings. */
#pragma once

#include "cli/pingpong/findings.h"
#include "cli/pingpong/rounds.h"
#include "config/config.h"
#include "model/node_table.h"

#define LONGEST_DURATION DAY

struct pingpong_options {
	struct session_options session; /* its time limit is worked out */
	struct rounds_options rounds;
	int64_t min_bps;
	bool changes_drains; /* so pingpong_before() is wanted */
};

struct pingpong {
	struct testbed testbed;
	struct launch launch;
	struct session session;
	struct node_table before;
	unsigned rounds;
	struct findings findings; /* sorted */
};

/* Within which the job of such a test ends at the latest. */
int64_t pingpong_span(const struct pingpong_options *options);

/* Fills a testbed from a hostlist. It is to be freed even on failure. */
int pingpong_list_nodes(struct testbed *testbed, const char *nodes, struct error *error);

/*
 * Tests the nodes of the testbed: in the caller's job if `candidates` is NULL, and else as root, outside any. The
 * controller must be connected. The nodes stay allocated until pingpong_release(), so that no job starts on one
 * that is about to be drained.
 */
int pingpong_run(struct pingpong *pingpong, const struct candidates *candidates,
		 const struct config_file *config_file, const struct pingpong_options *options,
		 struct error *error);

/* A node as it stood when the traffic began. From then until the release, no health check returns it. */
const struct slurm_node *pingpong_before(const struct pingpong *pingpong, const char *name);

/* Returns the signal that has interrupted the test, or 0. It may be repeated. */
int pingpong_release(struct pingpong *pingpong);
void pingpong_free(struct pingpong *pingpong);
