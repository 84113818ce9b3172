/*
 * The prolog's work: check the node for a job that is about to start, and see to the
 * job if the node will not do.
 */
#pragma once

#include "check/arrival.h"
#include "check/node.h"

/* A failure leaves the job to run, or to be refused by the plugin if it is strict. */
int admit_job(struct duty *duty, struct arrival *arrival, struct error *error);
