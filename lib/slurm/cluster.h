/* The connection to the controller, and the settings of slurm.conf that matter to us. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "util/clock.h"
#include "util/error.h"

struct cluster {
	bool runs_prolog_at_allocation; /* PrologFlags=Alloc */
	bool delays_steps;		/* without NoHold: srun and salloc wait for every node's prolog */
	bool defers_batch;		/* and DeferBatch: so does a batch script */
	int64_t prolog_timeout;		/* how long a prolog may take before Slurm gives up on it or on its job */
	int64_t script_timeout;		/* how long a script may take to start before Slurm takes it for lost */
	time_t started;			/* when slurmctld did, on its own clock */
};

/*
 * Must precede every other call in this folder, and may be repeated. Without SLURM_CONF it takes the slurm.conf
 * that slurmd was last seen to use, or else finds one as Slurm's own commands do. Like them it ends the process if
 * there is none.
 */
void cluster_connect(void);

/* Whether this Slurm has the fault that job/requeue.c describes. */
bool cluster_forgets_jobs_late(void);

/* Connects, if need be. */
int cluster_load(struct cluster *cluster, struct error *error);
