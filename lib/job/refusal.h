/*
 * The prolog's refusal is for one run of a job. The next run's prolog ends it, but the slurmd of 22.05 sometimes
 * skips that prolog. Slurm tells a plugin no restart count, so a step that meets a refusal has it reviewed.
 */
#pragma once

#include <stdint.h>

#include "slurm/jobs.h"

/* Numbers a running job's run, from 1. */
uint8_t refusal_run_of(const struct job *job);

/* Ends the job's refusal on this node if the controller says that another run has begun. */
int refusal_review(uint32_t id, struct error *error);
