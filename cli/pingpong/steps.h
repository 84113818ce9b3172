/* The sruns that carry a ping-pong. Their tasks' standard input and output are the command's. */
#pragma once

#include "cli/pingpong/protocol.h"
#include "cli/pingpong/srun.h"

enum step_event {
	STEP_OUTPUT, /* a line from a task */
	STEP_ERROR,  /* a line on the standard error of srun or a task */
	STEP_ENDED,  /* comes once for each step */
	STEP_TIMEOUT,
	STEP_INTERRUPTED,
};

struct step {
	pid_t srun;   /* 0 if it was not started */
	bool running; /* until STEP_ENDED */
	bool has_spoken;
	int input;

	char *orders; /* what srun has yet to take is from `sent` to `size` */
	size_t sent, size, room;

	struct step_stream {
		int fd;
		size_t start, end;
		char bytes[16 * LINE_SIZE];
	} streams[2]; /* by STEP_OUTPUT and STEP_ERROR */
};

struct steps {
	unsigned count;
	struct step *items; /* NULL unless they are open */
	struct pollfd *polled;
	int signals;
	sigset_t old_mask;
	int interrupted_by; /* a signal, or 0 */
	bool out_of_memory;
};

/* Makes room for that many. Until steps_close(), SIGINT, SIGTERM and SIGHUP come as STEP_INTERRUPTED. */
int steps_open(struct steps *steps, unsigned count, struct error *error);
int steps_start(struct steps *steps, unsigned index, const struct srun_request *request, struct error *error);

/* Adds a line to a step's orders, which go out during steps_next(). */
void steps_order(struct steps *steps, unsigned index, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Sets the step that the event is of. The line is good until the next call. */
enum step_event steps_next(struct steps *steps, int64_t deadline, unsigned *index, char **line);

/* Ends the tasks' input. If any task may not be listening, `force` has Slurm kill them all. */
void steps_close(struct steps *steps, bool force);
