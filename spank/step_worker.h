/* The worker, as slurmstepd runs it. It is root, so nothing in its environment comes from the job's. */
#pragma once

#include <stdint.h>

#include "util/worker.h"

/* This node's name in slurm.conf, which need not be its host name. NULL if Slurm has not said. */
const char *step_worker_node(void);

/* Runs a WORKER_COMMAND() for this job and node, for at most STEP_TIME_LIMIT. */
int step_worker_run(uint32_t job, const char *const command[], struct error *error);

/* The same, and gives what it said, as worker_run() does. */
int step_worker_ask(uint32_t job, const char *const command[], char *said, struct error *error);

/* Passes on to the user those lines of it that are for them. libslurm's complaints are there too. */
void step_worker_relay(char *said);
