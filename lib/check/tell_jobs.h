/* Logs each new link event with the jobs that were on the node, and tells those that still run. */
#pragma once

#include "check/check.h"

/* A step that has just ended in failure on this node. */
struct failed_step {
	uint32_t job;
	bool is_script;
	FILE *output; /* takes the lines that the controller cannot pass on */
};

/*
 * The check must hold its history. What the controller cannot take now stays there, and the next check tries again.
 * `step` may be NULL.
 */
void tell_jobs(struct check *check, const struct failed_step *step, bool controller_answers);
