/* What one step of a job gets of its node's variables. */
#pragma once

#include "model/mode.h"
#include "steer/combine.h"

/* Lists our variables, each with a digest of its value, so that a value the user has since changed is theirs. */
#define MARK_VARIABLE "IB_CHECK_SET"
#define MARK_SIZE 1536

struct steer_job {
	struct choices user;	     /* its environment has what it inherited of ours already dropped */
	const struct settings *site; /* the node's lists and transport have already yielded to these */
	enum mode_kind mode;
	bool multi_node;
	bool launches; /* mpirun may run in it, and would copy its variables to all nodes */
	const char *tune_file, *ucx_folder;
};

/* Whether this environment has the variable from an earlier step, and so perhaps from another node. */
bool steer_job_inherits(char *const environment[], enum variable variable);

/*
 * What an environment inherited of ours: a bit for each variable, which is to be set to the user's own part of it
 * or, if that is NULL, unset. MARK_VARIABLE is to be unset too.
 */
unsigned steer_job_inherited(char *const environment[], struct variables *users_parts);

bool steer_job_names_container(char *const environment[]);
bool steer_job_bans_tcp(const struct steer_job *job);

/* Fills an empty `chosen`, and writes the value of MARK_VARIABLE for it; empty if nothing is chosen. */
void steer_job_choose(const struct steer_job *job, const struct variables *node, struct variables *chosen,
		      char mark[MARK_SIZE]);
