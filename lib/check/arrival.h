/* A job as slurmd tells the prolog of it. */
#pragma once

#include "model/job_state.h"

struct arrival {
	uint32_t job;	/* 0 if the prolog was run by hand */
	uint32_t nodes; /* 0 if slurmd did not say */
	struct mode mode;
	struct job_state job_state; /* what its steps should know */
};

/* Reads the prolog's environment. Fails for an option that is forged, and then gives the job the default mode. */
int arrival_read(struct arrival *arrival, struct error *error);

/* Leaves the job_state for the job's steps. A failure is logged. */
void arrival_save_ticket(const struct arrival *arrival);
