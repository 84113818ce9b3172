/* Jobs, as the controller has them. Every id is a plain number, so that only one task of an array is touched. */
#pragma once

#include <sys/types.h>

#include "policy/comment.h"
#include "policy/placement.h"
#include "util/file.h"

/*
 * What a job was given; 0 for what is not known. Of a requeued job the controller
 * counts only what it still holds.
 */
struct job_size {
	uint32_t nodes, cpus;
	uint32_t other_nodes; /* of a heterogeneous job's other components in the same partition */
};

/* Where a batch script's stderr would go. The path is the user's to choose, and empty if it is not known. */
struct job_output {
	uid_t user;
	gid_t group;
	struct path path;
};

struct job {
	uint32_t id;
	uint32_t leader; /* of a heterogeneous job, which is moved and ended as a whole; else the same */
	struct job_size size;
	struct job_facts facts;
	char comment[COMMENT_SIZE];
	unsigned restarts;
	struct job_output output;
};

/*
 * Fills in a job, as the prolog on this node must see it, from its `id` and what is known of its `size`. Whether it
 * can avoid the node is found only if asked.
 */
int jobs_load(struct job *job, const char *node, bool ask_avoidance, struct error *error);

/* Replaces the job's comment and its excluded nodes, each unless it is NULL. */
int jobs_update(uint32_t id, const char *comment, const char *exclusions, struct error *error);

/* Requeues the job if it is still running, and never holds it. --no-requeue is lifted for this once. */
int jobs_requeue(const struct job *job, struct error *error);

/* Adds the node to a requeued job's exclusions, if enough nodes remain. */
int jobs_exclude(const struct job *job, const char *node, struct error *error);

/* Ends the job as failed, after showing the text on the terminal of its srun or salloc. */
int jobs_end(const struct job *job, const char *text, struct error *error);

/* Shows the text on the stderr of a running job's script, srun or salloc. */
int jobs_notify(uint32_t job, const char *text, struct error *error);

/* Kills a step on all its nodes. Fails once the step is gone. */
int jobs_kill_step(uint32_t job, uint32_t step, struct error *error);
