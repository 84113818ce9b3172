/* When a node is drained and when it is given back. Pure: the caller does the asking and the acting. */
#pragma once

#include "config/config.h"
#include "model/ledger.h"
#include "model/reason.h"

/* A node as the controller has it. */
struct claim {
	enum {
		HOLDER_NOBODY,
		HOLDER_US,
		HOLDER_OTHERS
	} holder;	      /* of a drain */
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
	STEP_DRAIN,   /* if the cap allows */
	STEP_RESTATE, /* our reason is out of date */
	STEP_RECOUNT, /* give it back if it is past the cap */
	STEP_UNDRAIN,
};

/* What came of a failure, which decides what becomes of the job. */
enum fate {
	FATE_UNTOUCHED, /* no failure, or none that we could or might act on */
	FATE_DRAINED,	/* by us or by an admin */
	FATE_SPARED,	/* past the cap, or busy */
};

/* Whether a drain that we made still stands, as far as the ledger knows. */
bool drain_is_held(const struct ledger *ledger);

/* Whether the check could change the ledger. If not, nothing else here need be called. */
bool drain_concerns(const struct ledger *ledger, const struct condition *condition);

/* Takes a check into the ledger. */
void drain_note_check(struct ledger *ledger, const struct condition *condition, const struct moment *moment);

/* Whether the failure calls for a drain now, were we not only observing. */
bool drain_is_due(const struct ledger *ledger, const struct condition *condition);

bool drain_must_ask(const struct ledger *ledger, const struct condition *condition);

/* Takes the controller's answer into the ledger, and says what to do. */
enum drain_step drain_decide(struct ledger *ledger, const struct condition *condition, const struct claim *claim);

/* Who may lift a drain that is made, or restated, now. */
enum lift drain_lift(const struct ledger *ledger, const struct condition *condition, const struct claim *claim);

/* Takes into the ledger a drain that was made and kept. */
void drain_note_made(struct ledger *ledger);
