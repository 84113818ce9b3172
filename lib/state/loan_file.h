/*
 * The exclusions that this node has added to jobs, and must take back: a file for each job. They are in the state
 * folder, because a repair often ends with a reboot.
 */
#pragma once

#include "state/format.h"

/* Why the nodes were excluded. The numbers are stored. */
enum loan_kind {
	LOAN_DOUBTFUL, /* they do not suit a strict job */
	LOAN_CUT_OFF,  /* they have lost their fabric */
	LOAN_FAULT,    /* a link of theirs failed under the job */
};

struct loan {
	enum loan_kind kind;
	struct moment made;
	char *before, *lent; /* hostlists: what the job excluded already, and what was added */
	bool is_first;	     /* `before` is all the user's own: no other node had added to it */
	bool was_held;	     /* Slurm could not place the job without those nodes, and they have been taken back */
};

/* Returns whether there is one. Either way it is to be freed. */
bool loan_file_load(const char *node, uint32_t job, struct loan *loan);
void loan_file_free(struct loan *loan);

int loan_file_save(const char *node, uint32_t job, const struct loan *loan, struct error *error);
void loan_file_remove(const char *node, uint32_t job);

/* Returns the jobs that have one, for the caller to free. */
uint32_t *loan_file_list(const char *node, size_t *count);
