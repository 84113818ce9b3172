/* Carries out the steps that policy/drain.h decides on, and logs them. Only node_drain.c calls these. */
#pragma once

#include "check/check.h"
#include "policy/drain.h"
#include "slurm/node_notes.h"

struct drain_update {
	struct check *check;
	struct condition condition;
	struct drain_state state;   /* as this node remembers it */
	struct node_state in_slurm; /* as the controller has it */
	struct node_notes table;    /* empty until it is needed */
	bool has_turn;		    /* at the table, in an outage */
	bool down_together;	    /* the table shows the failure to be the fabric's */
	bool was_fabrics;	    /* and the same of the loss that the node is drained for */
	enum drain_result result;
};

int drain_steps_drain(struct drain_update *update, struct error *error);
int drain_steps_restate(struct drain_update *update, struct error *error);
int drain_steps_recount(struct drain_update *update, struct error *error);

/* `why` follows "as" in the log. */
int drain_steps_undrain(struct drain_update *update, const char *why, struct error *error);

/* Undrains a node whose loss has proved to be the fabric's, even if it still fails. */
int drain_steps_give_back(struct drain_update *update, struct error *error);

/* Notes why the node stays in service. Returns whether to log it: always at a job start, else only once. */
bool drain_steps_withhold(struct drain_update *update, enum withheld why);

void drain_steps_wait_for_turn(struct drain_update *update);
