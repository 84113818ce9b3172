/* The prolog: checks the node for a job that is about to start, and sees to the job if the node will not do. */
#pragma once

/* Takes the job from the environment that slurmd gives. A failure is logged, and leaves the job to run. */
void prolog_run(void);
