/* The plugin's work in slurmstepd, which serves one step on one node. */
#pragma once

#include <slurm/spank.h>
#include <stdbool.h>

#include "step_info.h"

/* Slurm takes the other plugins' options out of the environment after its first hook, so this looks before. */
void step_look_early(spank_t spank);

/* As root: holds a script for its other nodes, and gets the node's record and the job's state. */
void step_prepare(spank_t spank);

/* With the user's rights: sets the variables, tells the user, and decides whether the tasks may start. */
void step_start(spank_t spank);

enum step_kind step_kind(void);
bool step_is_refused(void);

/* Whether the step is there for a check, or was prepared, is not refused, and has not turned ib-check off. */
bool step_wants_check(void);

/* Whether its job has --ib-check=requeue. */
bool step_may_restart(void);
