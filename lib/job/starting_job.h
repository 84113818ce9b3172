/* A job as slurmd tells the prolog of it. */
#pragma once

#include "model/job_state.h"

struct starting_job {
	struct mode mode;
	bool has_mode;		/* a client without the plugin passes none on */
	bool lacks_remark;	/* it was requeued, and its Comment cannot say why */
	struct job_state state; /* what its steps should know; its `job` is 0 if Slurm has no such job */
};

/* Reads it from the environment. Fails if its option is malformed, which then counts as none. */
int starting_job_read(struct starting_job *job, struct error *error);
void starting_job_take_mode(struct starting_job *job, struct mode mode);

/* Replaces the state of any earlier run. */
void starting_job_save(const struct starting_job *job);

/* The same after the check, from which on a link fault counts as one of this run. */
void starting_job_finish(struct starting_job *job);
