/* What one step of a job gets of its node's variables. */
#pragma once

#include "model/mode.h"
#include "steer/combine.h"

/* Lists our variables, each with a digest of its value, so that a value the user has since changed is theirs. */
#define MARK_VARIABLE "IB_CHECK_SET"
#define MARK_SIZE 640

struct steer_job {
	struct surroundings surroundings; /* its environment, with what it inherited of ours already dropped */
	enum mode_kind mode;
	bool multi_node;
	bool launches; /* mpirun may run in it, and would copy its variables to all nodes */
	const char *tune_file, *ucx_folder;
};

/* Whether this environment has the variable from an earlier step, and so perhaps from another node. */
bool steer_job_inherits(char *const environment[], enum variable variable);

/* Sets a variable in a step or a shell, or unsets it if the value is NULL. */
typedef void steer_job_restorer(const char *name, const char *value, void *context);

/* Takes out of an environment what it inherited of ours. What was the user's before we added to it stays. */
void steer_job_disinherit(char *const environment[], steer_job_restorer *restore, void *context);

/* Fills an empty `chosen`, and writes the value of MARK_VARIABLE for it; empty if nothing is chosen. */
void steer_job_choose(const struct steer_job *job, const struct variables *node, struct variables *chosen,
		      char mark[MARK_SIZE]);
