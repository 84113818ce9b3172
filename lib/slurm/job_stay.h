/* A job's stay on a node, as the controller has it. */
#pragma once

#include "policy/comment.h"
#include "util/error.h"

struct job_stay {
	uint32_t leader;    /* of a heterogeneous job, which has its output; else the job itself */
	int64_t start, end; /* `end` is 0 while it runs */
	uint32_t nodes;
	bool is_batch;
	char admin_comment[COMMENT_SIZE];
};

/* Returns 1, or 0 if the job's latest run is not on that node or is forgotten, or -1. */
int job_stay_load(uint32_t job, const char *node, struct job_stay *stay, struct error *error);

int job_stay_save_comment(uint32_t job, const struct job_stay *stay, struct error *error);
