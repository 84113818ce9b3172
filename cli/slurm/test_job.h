/* What a test with traffic asks the controller about the nodes that it can have, and the job that it runs in. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <time.h>

#include "util/error.h"

#define GRES_SIZE 512

enum availability {
	AVAILABLE_IDLE,
	AVAILABLE_DRAINED, /* and without jobs */
	AVAILABLE_LATER,   /* in service, but with jobs, reserved, kept for a job that waits, or just resumed */
	UNAVAILABLE_DRAINING,
	UNAVAILABLE_DOWN,   /* or silent, rebooting or powered down */
	UNAVAILABLE_CLOSED, /* in service, but in no partition that would take the job */
};

struct candidate {
	char *name;	 /* first, for array_by_name() */
	char *partition; /* the one to allocate it in; empty if none is up */
	uint32_t kind;	 /* the same for nodes with the same partitions, processors and GRES */
	enum availability availability;
	uint32_t max_nodes; /* of one job in that partition */
	const char *closed; /* why none of its partitions would take a job of root's, or NULL */
};

struct candidates {
	struct candidate *nodes; /* in natural order */
	size_t count;
};

/* For a job in SLURM_RESERVATION, if that is set, which ends within `span`. */
int candidates_load(struct candidates *candidates, int64_t span, struct error *error);
void candidates_free(struct candidates *candidates);

/* Returns NULL for a node that Slurm does not have. */
const struct candidate *candidates_find(const struct candidates *candidates, const char *name);

/* Why a test cannot have such a node, as it follows "as"; or NULL if it can, at least after a wait. */
const char *candidates_obstacle(const struct candidate *candidate);

/*
 * What a step of one task on any of the job's nodes gives to --gres. Left alone it would inherit --gpus and
 * --gpus-per-task, which only the job's own layout meets. It keeps what the job has on each node, but for the
 * GPUs: an adapter may be among that.
 */
int job_gres_for_step(uint32_t job, char gres[GRES_SIZE], struct error *error);

/*
 * Looks for a job that has come to wait for nodes since that time, in a partition that has this node. One that
 * waited while the node was idle has no use for it. Returns its id, 0 for none, or -1.
 */
int64_t waiting_jobs_find(const char *node, time_t since, struct error *error);

/*
 * Ends an allocation of ours, unless srun has done so. srun tries once, so while the controller is away a detached
 * child goes on trying, for at most `limit`.
 */
void give_back_job(uint32_t job, int64_t limit);

/* Returns whether any job but this one runs on the node, or -1. */
int job_shares_node(uint32_t id, const char *node, struct error *error);
