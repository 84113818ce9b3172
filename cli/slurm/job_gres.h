#pragma once

#include <stdint.h>

#include "util/error.h"

#define GRES_SIZE 512

/*
 * What a step of one task on any of the job's nodes gives to --gres. Left alone it would inherit --gpus and
 * --gpus-per-task, which only the job's own layout meets. It keeps what the job has on each node, but for the
 * GPUs: an adapter may be among that.
 */
int job_gres_for_step(uint32_t job, char gres[GRES_SIZE], struct error *error);
