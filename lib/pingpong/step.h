/* The srun that carries a ping-pong: one task on each node, whose standard input and output are the command's. */
#pragma once

#include <signal.h>
#include <sys/types.h>

#include "pingpong/protocol.h"

struct step_request {
	const char *nodes; /* a hostlist */
	unsigned node_count;
	bool unallocated;   /* root's way onto nodes that take no job */
	const char *config; /* an absolute path, or NULL for each node's own */
};

enum step_event {
	STEP_OUTPUT, /* a line from a task */
	STEP_ERROR,  /* a line on the standard error of srun or a task */
	STEP_TIMEOUT,
	STEP_ENDED,
	STEP_INTERRUPTED,
};

struct step {
	pid_t srun;
	int input, signals;
	sigset_t old_mask;
	int interrupted_by; /* a signal, or 0 */

	char *orders; /* what srun has yet to take is from `sent` to `size` */
	size_t sent, size, room;
	bool out_of_memory;

	struct step_stream {
		int fd;
		size_t start, end;
		char bytes[16 * LINE_SIZE];
	} streams[2]; /* by STEP_OUTPUT and STEP_ERROR */
};

/* Until step_stop(), SIGINT, SIGTERM and SIGHUP come as STEP_INTERRUPTED. */
int step_start(struct step *step, const struct step_request *request, struct error *error);

/* Adds a line to the orders, which go out during step_next(). */
void step_order(struct step *step, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The line is good until the next call. */
enum step_event step_next(struct step *step, int64_t deadline, char **line);

/* Ends the tasks' input. If any task may not be listening, `force` has Slurm kill them all. */
void step_stop(struct step *step, bool force);
