/* Work that may never return. A sick adapter blocks a read for a minute, and not even SIGKILL ends it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum child_end {
	CHILD_DONE,
	CHILD_FAILED,	 /* it could not start, or it crashed */
	CHILD_ABANDONED, /* it was sent SIGKILL at the deadline, and may still be there */
};

/* Zeroed memory in which a child leaves its results. Returns NULL if there is none. */
void *child_share(size_t size);
void child_unshare(void *memory, size_t size);

/*
 * Runs work(context) in a child that closes all our descriptors but `keep` (-1 for none), because Slurm waits until
 * its pipes are closed. Unless the child was abandoned, pass *pid to child_collect() later.
 */
enum child_end child_await_work(void (*work)(void *context), void *context, int keep, int64_t deadline, pid_t *pid);
void child_collect(pid_t pid);

/*
 * For a child whose effective ids are a user's, as in slurmstepd: makes them its only ones, with no way back. Its
 * memory, which is a copy of root's, stays closed to that user.
 */
int child_drop_root(void);

/* Closes every descriptor above stderr but these two, either of which may be -1. */
void child_close_inherited(int keep, int keep_too);

/* The same, and points the standard streams at /dev/null. */
void child_drop_descriptors(int keep, int keep_too);

/* Sends SIGKILL to a child and collects it if it dies at once; one that is stuck in the kernel is left. */
void child_abandon(pid_t pid);

/* Waits until a pipe can be read or has no writer left. Returns -1 at the deadline. */
int child_await(int pipe, int64_t deadline);

/*
 * Runs work(context) in a silent child that inherits no lock, and abandons it at the deadline. Results go to memory
 * from child_share(). Returns whether the work came to its end.
 */
bool child_run_silent(void (*work)(void *context), void *context, int64_t deadline);
