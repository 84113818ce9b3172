/*
 * Whose fault a node's link losses were. Those under a MAINT reservation, and those of a fabric event, are marked
 * as excused in the event log, from which the next check takes that into the history.
 */
#pragma once

#include "check/check.h"
#include "model/event_log.h"
#include "slurm/node_notes.h"

/* Asks whether the node is under maintenance, if a loss is new. Returns whether that excused any, or -1. */
int loss_review_maintenance(const struct check *check, struct error *error);

/* Whether the other nodes' notes may yet excuse a loss. They tell of it only at their own next check. */
bool loss_review_is_open(void);

struct loss_review {
	bool excused;	    /* a loss that was not before */
	bool down_together; /* each link that the node fails for went down with the others', and they still are */
};

int loss_review_fabric(const struct check *check, const struct node_notes *table, struct loss_review *review,
		       struct error *error);

/* The serial of the loss that the node's worst finding rests on, if it counts against the node; or 0. */
uint32_t loss_review_serial(const struct check *check);

/* Takes back the past day's drains whose loss has been excused since. Returns whether the latest was one. */
bool loss_review_drains(struct drain_state *state);
