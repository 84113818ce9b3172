/*
 * When a node is drained and when it is given back. Pure: drain/node_drain.c asks the controller, and
 * drain/drain_steps.c acts.
 *
 * A node's drain state has one of four owners. "Clean" is ok, or warn with a usable port.
 *
 *   From     To       When
 *   NONE     US       The prolog sees a failure, or the health check its second in a row, and MaxDrained allows
 *   US       NONE     The health check has been clean for ResumeAfter, or finds MaxDrained passed: we undrain
 *   US       NONE     The loss that it was drained for proves to be the fabric's: we undrain
 *   US       NONE     An admin has resumed the node. If it still fails, its history is forgiven
 *   US       ADMIN    An admin has changed the reason. We leave that drain alone
 *   ADMIN    NONE     The node is clean, or has been resumed
 *   any      UNKNOWN  A drain or an undrain is under way, or the state was lost with a reboot
 *   UNKNOWN  any      The controller has told how the node stands
 *
 * With NONE and no failure, the controller is asked only about a link loss. A drain for `errors`, and a node's
 * third in a day, stay until an admin resumes the node. A node that is down or rebooting is left as it is, and one
 * under maintenance is not drained.
 */
#pragma once

#include "config/config.h"
#include "model/drain_state.h"
#include "model/reason.h"

/* A node as the controller has it. */
struct node_state {
	enum {
		BY_NOBODY,
		BY_US,
		BY_ADMIN
	} drained_by;
	bool busy;	      /* down or being rebooted, so its reason is Slurm's or an admin's business */
	bool maintenance;     /* in a MAINT reservation */
	bool powered_down;    /* or only planned, as a FUTURE node is */
	struct reason reason; /* if it is ours */
};

/* One check, as far as drains go. */
struct condition {
	bool by_health; /* else by the prolog */
	bool observe;
	bool failing;
	bool clean; /* known to be sound, which is more than not failing */
	enum code code;
	uint32_t fault; /* tells one failure from another, and changes with MaxDrained */
	bool endangers_fabric;
	bool has_errors;
	int64_t settle; /* how long a failure must last to be more than a port that is coming up */
	int64_t resume_after;
};

enum drain_step {
	STEP_NONE,
	STEP_FORGIVE, /* an admin has resumed it: drop the history, and check again */
	STEP_DRAIN,   /* if MaxDrained allows */
	STEP_RESTATE, /* our reason is out of date */
	STEP_RECOUNT, /* give it back if it is past MaxDrained */
	STEP_UNDRAIN,
};

/* What came of a failure, which decides what becomes of the job. */
enum drain_result {
	DRAIN_NOT_TRIED, /* no failure, or none that we could or might act on */
	DRAIN_IN_FORCE,	 /* by us or by an admin */
	DRAIN_WITHHELD,	 /* as the drain state says why */
};

/* Whether a drain that we made still stands, as far as the drain state knows. */
bool drain_is_ours(const struct drain_state *drain_state);

/* Whether the check could change the drain state. If not, nothing else here need be called. */
bool drain_concerns(const struct drain_state *drain_state, const struct condition *condition);

/* Takes a check into the drain state. */
void drain_note_check(struct drain_state *drain_state, const struct condition *condition,
		      const struct moment *moment);

/* Whether the failure calls for a drain now, were we not only observing. */
bool drain_is_due(const struct drain_state *drain_state, const struct condition *condition);

/* Whether this check must keep from asking about other nodes, in an outage. */
bool drain_is_waiting(const struct drain_state *drain_state, const struct condition *condition);

bool drain_must_ask(const struct drain_state *drain_state, const struct condition *condition);

/* Whether the check finds out about an outage before it asks how the node stands, which then is a call saved. */
bool drain_looks_around_first(const struct drain_state *drain_state, const struct condition *condition);

/* Takes the controller's answer into the drain state, and says what to do. */
enum drain_step drain_decide(struct drain_state *drain_state, const struct condition *condition,
			     const struct node_state *node_state);

/* Whether the step hangs on the other nodes' drains and notes. */
bool drain_needs_count(enum drain_step step, const struct condition *condition,
		       const struct node_state *node_state);

/* Whether the node has a drain of ours that a fabric event could account for. */
bool drain_is_for_a_loss(const struct node_state *node_state);

/* Who may lift a drain that is made, or restated, now. */
enum resume drain_resume(const struct drain_state *drain_state, const struct condition *condition,
			 const struct node_state *node_state);

/* Takes into the drain state a drain that was made and kept. */
void drain_note_made(struct drain_state *drain_state, uint32_t loss_serial);

/* Strikes one of the past day's drains, so that it does not count towards the third. */
void drain_take_back(struct drain_state *drain_state, int index);
