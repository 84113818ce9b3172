/* The tasks of one ping-pong: starts them, gives them orders, and notes those that are lost. */
#pragma once

#include "cli/pingpong/steps.h"

struct session_options {
	const char *config; /* these three are as in srun.h */
	int64_t time_limit;
	bool yields;

	/* Takes word of what is under way, and NULL when nothing is any longer. */
	void (*progress)(const char *text);

	/* Takes what srun and the tasks print on their standard error. */
	void (*relay)(const char *line);
};

struct session {
	struct testbed *testbed;
	const struct launch *launch;
	struct session_options options;
	unsigned round; /* which the answers are of */

	struct steps steps;
	bool lost_any; /* since the steps began */
	unsigned awaited_count;
	struct task_state *task_state; /* by node */
};

/* Starts a task on each node that has no trouble, and takes in their ports. A node that is lost is no failure. */
int session_start(struct session *session, struct error *error);

/* Gives a port an order that has no answer. */
void session_tell(struct session *session, const struct job_port *port, const char *order);

/* Gives an order to all, and takes their answers into the testbed. `longer` is the time that it is meant to take.
 */
int session_ask(struct session *session, const char *order, int64_t longer, struct error *error);

/* Ends the tasks, and so any allocation of ours. It may be repeated, and called on a session that is all zero. */
void session_end(struct session *session, bool force);
