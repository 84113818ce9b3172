/* The prolog: checks the node for a job that is about to start, and sees to the job if the node will not do. */
#pragma once

#include "model/job_state.h"
#include "policy/placement.h"

/* Takes the job from the environment that slurmd gives. A failure is logged, and leaves the job to run. */
void prolog_run(void);

/* A job as slurmd tells the prolog of it. */
struct starting_job {
	uint32_t nodes; /* 0 if slurmd did not say */
	struct mode mode;
	bool lacks_mode;	/* it brought none, and the site's default has not been looked up */
	bool was_turned_away;	/* by this node, before it was requeued */
	bool lacks_note;	/* it was requeued, and its Comment cannot say why */
	bool waited_long;	/* for a link, after a boot */
	bool wait_was_cut;	/* for the job's sake, with the link still down */
	struct job_state state; /* what its steps should know */
};

/* The rest needs the controller. */

/* Returns whether the job has a batch script, or -1. */
int job_action_is_batch(const struct starting_job *starting, struct error *error);

/* Fetches the note of the job's last move from its AdminComment. */
int job_action_recall_move(struct starting_job *starting, struct error *error);

/* Moves or ends a job whose node will not do. policy/placement.h decides; this acts. */
int job_action_take(struct starting_job *starting, const struct node_facts *node, struct error *error);
