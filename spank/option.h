/* --ib-check, on its way from sbatch, salloc or srun to the prolog and the steps. */
#pragma once

#include <slurm/spank.h>

#include "model/mode.h"

/* Also takes the plugin's arguments from plugstack.conf. */
void option_register(spank_t spank, int argc, char **argv);

/* In a client: passes the mode on. */
void option_send(spank_t spank);

/* In a step: its mode. `prologs` is what the prolog saw, if that can stand for this step, and otherwise empty. */
struct mode option_receive(spank_t spank, char *const environment[], const char *prologs);

/* How long a script may wait for its other nodes' prologs. */
int64_t option_hold(void);
