/*
 * The hold: a multi-node script waits on its first node until every node's prolog is over. Only that node knows
 * that the script has not begun, so the others leave their objections on the job, and it acts on them all.
 */
#pragma once

#include "policy/comment.h"

struct hold {
	uint32_t job;
	const char *node;
	enum mode_kind mode;
	int64_t limit;

	/* The outcome. */
	bool stops_script;
	char why[NODE_NAME_SIZE + REASON_SIZE + 64]; /* a line for the job's output, unless its next run will say */
};

/* Runs in the worker. On failure the script should start. */
int hold_script(struct hold *hold, struct error *error);
