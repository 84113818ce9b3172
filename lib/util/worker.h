/*
 * The worker: a child with a deadline, in which the prolog, the health check and the plugin do all that can fail.
 * A missing library, a crash or a hang there reaches neither slurmd nor slurmstepd. Its program is
 * prolog/worker.c.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "util/clock.h"
#include "util/error.h"
#include "util/paths.h"

/* The worker's tasks: its first argument. */
#define WORKER_PROLOG "prolog"
#define WORKER_HEALTH "health"
#define WORKER_REFRESH "refresh"
#define WORKER_REVIEW_REFUSAL "review-refusal"
#define WORKER_NOTIFY "notify"		 /* followed by a line for the job's user */
#define WORKER_END_STEP "end-step"	 /* followed by the step's id or name, and why it was refused */
#define WORKER_FAILED_STEP "failed-step" /* followed by one of these three kinds of step: */
#define WORKER_TASKS "tasks"
#define WORKER_SCRIPT "script" /* a batch or an interactive step */
#define WORKER_CHECK_STEP "check"
#define WORKER_RESTART "restart"
#define WORKER_DELAY "delay"
#define WORKER_MOVE "move" /* followed by the nodes that the job asks to be moved off, and why */
#define WORKER_WAIT "wait" /* followed by the plugin's hold=, in milliseconds */

/* What the wait says on stderr if the script must not start. */
#define WORKER_STOP "\nstop the script\n"

/* Without PrologFlags=Alloc, srun gives up on a prolog after 20 s. slurmd kills a health check after 60 s. */
#define PROLOG_TIME_LIMIT (18 * SECOND)
#define HEALTH_TIME_LIMIT (55 * SECOND)
#define STEP_TIME_LIMIT (12 * SECOND)

#define WORKER_COMMAND(...) ((const char *const[]){ WORKER_PATH, __VA_ARGS__, NULL })

/*
 * Runs one of those commands for at most `limit` with the given environment. Returns -1 if it did not end well,
 * with the first line of its stderr in the error. Unless `said` is NULL, it gets that much of the stderr.
 */
#define WORKER_SAID_SIZE 8192
int worker_run(const char *const command[], char *const environment[], int64_t limit, char *said,
	       struct error *error);

/* The same for a function, in a fork of this process. It logs a failure itself. */
void worker_fork(void (*task)(void), int64_t limit);

/* Called in such a fork: goes on as one of those commands, under the same deadline. It does not return. */
void worker_become(const char *const command[]);

/* Called first in the worker: opens its log, and lets go of all that Slurm would wait on. */
void worker_begin(void);

/* Moves a process of ours out of this step's cgroups, if we are in any. Needs root. */
void worker_leave_step_cgroup(pid_t pid);

/*
 * Called in the worker: goes on in a new process, which a kill of the step does not reach. Nor can its caller kill
 * it at the deadline, so it ends itself after `limit`. Unless `is_awaited`, the caller goes on at once.
 */
int worker_detach(bool is_awaited, int64_t limit);

/* Called in the worker: asks the process that runs it for this much more time. */
void worker_extend(int64_t ms);
