/*
 * Whether a job has hung. It has if its node had a link fault in this run, and has since carried next to nothing
 * for the time that hang= gives: at most a hundredth of the job's earlier rate, or 1 KiB a second if that is more.
 */
#pragma once

#include "model/job_state.h"

/*
 * Takes a snapshot that has the ports' traffic into the job's state. `has_company` says that another job has been
 * on the node since the last one. Returns whether the job has hung.
 */
bool silence_take(struct job_state *state, const struct snapshot *snapshot, int64_t uptime, bool has_company);

/* Starts the silence anew, as after a suspension. */
void silence_forget(struct job_state *state);
