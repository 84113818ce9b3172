/*
 * The prolog's work: check the node for a job that is about to start, and see to the
 * job if the node will not do.
 */
#pragma once

#include "check/duty.h"
#include "model/mode.h"

struct arrival {
	uint32_t job;
	uint32_t nodes; /* 0 if slurmd did not say */
	struct mode mode;
	bool mode_given;
	const char *comment; /* untrusted; may be NULL */
};

/* A failure leaves the job to run, or to be refused by the plugin if it is strict. */
int admit_job(struct duty *duty, const struct arrival *arrival, struct error *error);
