/* The prolog: checks the node for a job that is about to start, and sees to the job if the node will not do. */
#pragma once

#include "model/job_state.h"
#include "policy/placement.h"
#include "slurm/cluster.h"

/* Takes the job from the environment that slurmd gives. A failure is logged, and leaves the job to run. */
void prolog_run(void);

/* A job as slurmd tells the prolog of it. */
struct starting_job {
	struct mode mode;
	struct plugin_arguments site; /* read only on a node that is not sound */
	bool has_mode, has_site;
	bool was_turned_away;	/* by this node, before it was requeued */
	bool lacks_note;	/* it was requeued, and its Comment cannot say why */
	bool wait_was_cut;	/* for the job's sake, with the link still down */
	struct job_state state; /* what its steps should know */
};

/* The rest needs the controller. */

/* Gives how long this prolog can take before that costs the job its script, or the script its hold. */
int job_action_patience(const struct starting_job *starting, const char *node, const struct cluster *cluster,
			int64_t *patience, struct error *error);

/* Fetches the note of the job's last move from its AdminComment. */
int job_action_recall_move(struct starting_job *starting, struct error *error);

/* Leaves the node's objection to the job's first node, or acts on it where no plugin will. */
int job_action_take(struct starting_job *starting, const struct node_facts *node, struct error *error);
