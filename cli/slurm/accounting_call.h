/* One question to slurmdbd, about this cluster. Only this folder includes it. */
#pragma once

#include <slurm/slurmdb.h>

#include "cli/slurm/setup.h"
#include "slurm/compat.h"

/* Slurm's lists are passed as plain pointers, since their type has had two names. */
struct accounting_call {
	void *connection;
	void *clusters; /* for the question's `cluster_list` */
};

/* On failure there is nothing to close. */
int accounting_call_open(struct accounting_call *call, const struct site *site, struct error *error);

/* Follows the question at once, and fails if its answer is NULL. `subject` is PrivateData's word for it. */
int accounting_call_close(struct accounting_call *call, const void *answer, const char *subject,
			  struct error *error);
