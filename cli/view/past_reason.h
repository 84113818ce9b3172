/*
 * A drain reason of ours, after an admin has added to it or slurmdbd has cut it. Once the node's note has moved
 * on, it is the only record of why the node was drained.
 */
#pragma once

#include "model/reason.h"

/* The code of a finding that is absent, or is from a later release. */
#define NO_CODE CODE_COUNT

struct past_reason {
	const char *start, *end; /* of our words; `end` is NULL if the mark is gone */
	struct node_finding finding;
	enum resume resume;
};

/* Returns whether the text has our words. With NO_CODE, the finding's message is all of them. */
bool past_reason_read(const char *text, struct past_reason *reason);

/* "other" for NO_CODE. */
const char *past_reason_code(const struct node_finding *finding);
