/* Jobs, as the controller has them. Every id is a plain number, so that only one task of an array is touched. */
#pragma once

#include "model/remark.h"

/* A job, as one of its nodes sees it. */
struct job {
	uint32_t id;
	uint32_t leader; /* of a heterogeneous job, which is moved and ended as a whole; else the same */
	unsigned restarts, nodes;
	int64_t start, end; /* of its latest run; `end` is 0 until then */
	int64_t resumed;    /* when it was last suspended or resumed; or 0 */
	int64_t time_limit; /* in milliseconds */
	bool is_batch, is_multi_node;
	bool is_requeueable; /* not with --no-requeue, nor from scrontab, where it would lose its turn */

	bool is_forgotten; /* by the controller, which is why it could not be loaded */
	bool is_over;	   /* this run is: the job has ended, or has been requeued */
	bool is_pending, is_completing, is_suspended;
	bool has_priority;  /* a hold takes it away, and so does an admin's suspension */
	bool is_held;	    /* by its owner or an admin; that hides whether prologs are running */
	bool awaits_prolog; /* the controller waits for one of those that run at allocation */

	bool is_here;	  /* its latest run has or had this node */
	bool starts_here; /* this is the first node of a batch job */

	char comment[COMMENT_SIZE], admin_comment[COMMENT_SIZE]; /* the leader's */
};

int jobs_load(struct job *job, uint32_t id, const char *node, struct error *error);

/*
 * Requeues the job if it is still running. It is held afterwards only if somebody had held it. `is_ours` is false
 * if another node was quicker.
 */
int jobs_requeue(const struct job *job, bool *is_ours, struct error *error);

/* Ends the job as failed, after showing the text in its script's output, or to its srun or salloc. */
int jobs_end(const struct job *job, const char *text, struct error *error);

/* Shows the text on the stderr of a running job's script, srun or salloc. */
int jobs_notify(uint32_t job, const char *text, struct error *error);

/* The same just before the job is requeued or ended. It gives the text time to arrive. */
void jobs_notify_last(const struct job *job, const char *text);

/* Kills a step on all its nodes. Returns whether it was still there. */
bool jobs_kill_step(uint32_t job, uint32_t step);

/* The components of a heterogeneous job, each of which has its own lists of nodes. Any other job has one. */
struct component {
	uint32_t id;
	const char *nodes, *required, *excluded; /* hostlists, or NULL */
	int64_t begin;				 /* before which it may not start, or 0 */
	bool is_pending, is_completing, has_ended;
	bool is_unplaceable; /* Slurm holds it with BadConstraints */
	bool prefers;	     /* it has --prefer */
};

struct components {
	struct component *items;
	size_t count;
	bool is_forgotten; /* by the controller, which is why they could not be loaded */
	void *answer;	   /* that the lists point into */
};

/* The id of a later component gives that one alone. They are to be freed even on failure. */
int components_load(struct components *components, uint32_t id, struct error *error);
void components_free(struct components *components);

/* Replaces a pending component's ExcNodeList. That also ends a hold for BadConstraints. */
int components_exclude(uint32_t id, const char *nodes, struct error *error);

/* Clears its --prefer, and ends that hold. */
int components_prefer_nothing(uint32_t id, struct error *error);

int components_begin_at(uint32_t id, int64_t time, struct error *error);

/*
 * Runs the check step of model/job_state.h as the job's user, and waits for its end or for the deadline. It asks
 * all the job's nodes for their faults, or, if `move_off` names nodes, asks the first node for a move off those.
 * Even on failure it gives what the nodes have answered, for the caller to free.
 */
int check_step_ask(const struct job *job, const char *move_off, const char *why, int64_t deadline, char **answers,
		   struct error *error);

/*
 * Writes our remarks on a job; model/remark.h has their form. The Comment reaches the job's next prolog by itself,
 * and the AdminComment reaches sacct whatever AccountingStoreFlags says. Either may have no place for a remark, and
 * a job_submit plugin may refuse any update.
 */

/* Adds a remark to the comments as they were loaded. A failure is only logged. */
void job_remarks_add(const struct job *job, const struct remark *remark);

/* The same for the Comment alone, for a text that the job's user has given. */
void job_remarks_add_users(const struct job *job, const struct remark *remark);

/* Link events go into the AdminComment alone, and only while it is no longer than this. */
#define ROOM_FOR_EVENTS (COMMENT_SIZE * 2 / 3)
void job_remarks_add_events(const struct job *job, const struct remark *remarks, unsigned count);
