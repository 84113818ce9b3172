/* How the tasks get onto the nodes: which steps it takes, and which node is in which. */
#pragma once

#include "cli/pingpong/testbed.h"
#include "cli/slurm/candidates.h"
#include "cli/slurm/job_gres.h"

/* For nodes in service that are busy. */
#define ALLOCATION_WAIT (20 * SECOND)

/* srun --no-allocate makes up a job id from this one on. */
#define FIRST_UNALLOCATED_JOB 0xffff0000U

enum way {
	WAY_IN_JOB,
	WAY_ALLOCATED,	 /* in a job of its own, which has the whole of each node */
	WAY_UNALLOCATED, /* root's way onto drained nodes, which take no job */
};

struct launch_step {
	enum way way;
	int het_group;	       /* WAY_IN_JOB: -1 unless the job is heterogeneous */
	char gres[GRES_SIZE];  /* WAY_IN_JOB */
	const char *partition; /* WAY_ALLOCATED: points into the candidates */
	bool busy;	       /* WAY_ALLOCATED: kept apart, so that the idle nodes can be tested without these */
};

struct launch {
	unsigned count;
	struct launch_step *steps;
};

/* The nodes of the job that this process is in, as a hostlist to free; NULL if there is none. */
char *launch_job_nodes(void);

/*
 * Both set each node's `step`, and want a connected controller. Free the steps even on failure. Outside a job, a
 * node that cannot be had gets its trouble.
 */
int launch_plan_in_job(struct launch *launch, struct testbed *testbed, struct error *error);
int launch_plan_outside(struct launch *launch, struct testbed *testbed, const struct candidates *candidates,
			struct error *error);
