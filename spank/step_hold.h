/* The plugin's side of start/hold.h. */
#pragma once

#include <slurm/spank.h>

#include "model/mode.h"
#include "util/worker.h"

/*
 * As root, in a batch step: waits for the prologs of the job's other nodes. Returns whether the script must not
 * start, and then `said` has what its user should hear.
 */
bool step_hold_stops(spank_t spank, uint32_t job, struct mode mode, char said[WORKER_SAID_SIZE]);
