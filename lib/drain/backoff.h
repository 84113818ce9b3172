/* Keeps a failing node from the node table while many others fail too. policy/outage.h has the rule. */
#pragma once

#include "policy/drain.h"
#include "slurm/node_notes.h"

/* Returns whether this check may load the table, or -1. If not, the drain state says for how long. */
int backoff_may_load(struct drain_state *state, const struct condition *condition, struct error *error);

/* Sets the wait after a look at the table that changed nothing. */
void backoff_after_load(struct drain_state *state, const struct node_notes *table);
