/* Jobs, as the controller has them. Every id is a plain number, so that only one task of an array is touched. */
#pragma once

#include "policy/comment.h"

struct job {
	uint32_t id;
	uint32_t leader; /* of a heterogeneous job, which is moved and ended as a whole; else the same */
	unsigned restarts, nodes;
	int64_t start, end;	  /* of its latest run; `end` is 0 until then */
	bool is_forgotten;	  /* by the controller, which is why it could not be loaded */
	bool is_here;		  /* its latest run has or had this node */
	bool has_enough_events;	  /* its AdminComment has no room to spare for more */
	bool is_over;		  /* this run is: the job has ended, or has been requeued */
	bool is_cron;		  /* a requeue would put it off until its next turn */
	bool is_in_prolog;	  /* the controller waits for the prolog of one of its nodes */
	bool has_prolog_running;  /* the same, for any of its components */
	char notes[COMMENT_SIZE]; /* its AdminComment, or if that is not ours to use its Comment */
	struct job_facts facts;	  /* but for has_not_started and can_avoid */
};

/* Loads a job, as this node must see it. */
int jobs_load(struct job *job, uint32_t id, const char *node, struct error *error);

/* Requeues the job if it is still running, and never holds it. --no-requeue is lifted for this once. */
int jobs_requeue(const struct job *job, struct error *error);

/* Ends the job as failed, after showing the text on the terminal of its srun or salloc. */
int jobs_end(const struct job *job, const char *text, struct error *error);

/* Shows the text on the stderr of a running job's script, srun or salloc. */
int jobs_notify(uint32_t job, const char *text, struct error *error);

/* Kills a step on all its nodes. Fails once the step is gone. */
int jobs_kill_step(uint32_t job, uint32_t step, struct error *error);
