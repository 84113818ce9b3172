/* When a node is drained and when it is given back. Pure: the caller does the asking and the acting. */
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
	} drained_by;	      /* of a drain */
	bool busy;	      /* down or being rebooted, so its reason is Slurm's or an admin's business */
	struct reason reason; /* if it is ours */
};

/* One check, as far as drains go. */
struct condition {
	bool by_health; /* else by the prolog */
	bool observe;
	bool failing;
	bool clean; /* known to be sound, which is more than not failing */
	enum code code;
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
	DRAIN_WITHHELD,	 /* past MaxDrained, or busy */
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

bool drain_must_ask(const struct drain_state *drain_state, const struct condition *condition);

/* Takes the controller's answer into the drain state, and says what to do. */
enum drain_step drain_decide(struct drain_state *drain_state, const struct condition *condition,
			     const struct node_state *node_state);

/* Who may lift a drain that is made, or restated, now. */
enum resume drain_resume(const struct drain_state *drain_state, const struct condition *condition,
			 const struct node_state *node_state);

/* Takes into the drain state a drain that was made and kept. */
void drain_note_made(struct drain_state *drain_state);
