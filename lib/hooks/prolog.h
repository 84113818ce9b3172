/* The prolog: checks the node for a job that is about to start, and sees to the job if the node will not do. */
#pragma once

#include "model/job_state.h"
#include "model/record.h"
#include "policy/drain.h"

/* Takes the job from the environment that slurmd gives. A failure is logged, and leaves the job to run. */
void prolog_run(void);

/* A job as slurmd tells the prolog of it. */
struct starting_job {
	uint32_t nodes; /* 0 if slurmd did not say */
	struct mode mode;
	struct job_state state; /* what its steps should know */
};

/* Moves or ends a job whose node will not do. policy/placement.h decides; this acts. */
int job_action_take(struct starting_job *starting, const struct record *record, enum drain_result drain,
		    struct error *error);
