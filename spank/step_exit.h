/* Has the node checked when a step fails, so that a crash which a link caused is explained. */
#pragma once

#include <slurm/spank.h>

/* Called as any step starts, the extern one too. */
void step_exit_watch(spank_t spank);

/* Called as each task ends. */
void step_exit_check(spank_t spank);
