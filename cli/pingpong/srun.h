/* The command line and the environment of an srun that starts one task on each of some nodes. */
#pragma once

#include <signal.h>
#include <sys/types.h>

#include "cli/pingpong/launch.h"

struct srun_request {
	const struct launch_step *step;
	const char *nodes; /* a hostlist */
	unsigned node_count;
	const char *config; /* an absolute path, or NULL for each node's own */
	int64_t time_limit; /* of an allocation */
	bool yields;	    /* an allocation comes after every job that waits, and else before */
};

/* Starts it on those standard descriptors, with that signal mask. Returns 0 or an errno. */
int srun_spawn(const struct srun_request *request, const int fds[3], const sigset_t *mask, pid_t *pid);
