/* What a node remembers of its own drains, so that it need not ask the controller while it is healthy. */
#pragma once

#include "model/snapshot.h"
#include "util/clock.h"

#define DRAINS_A_DAY 3

enum drain_owner {
	OWNER_NONE,
	OWNER_US,      /* we drained it, as far as we know */
	OWNER_ADMIN,   /* an admin has put a reason of their own on our drain */
	OWNER_UNKNOWN, /* the drain state may have been lost */
};

/* Why a node that fails is in service. */
enum withheld {
	WITHHELD_NOT, /* it is sound, or drained */
	WITHHELD_FIRST_FAILURE,
	WITHHELD_OBSERVE,
	WITHHELD_MAX_DRAINED,
	WITHHELD_FABRIC_EVENT,
	WITHHELD_MAINTENANCE,
	WITHHELD_NODE_BUSY,
	WITHHELD_OUTAGE, /* so many nodes fail that it waits for its turn to ask the controller */
	WITHHELD_COUNT,
};

extern const char *const drain_withheld_names[WITHHELD_COUNT];

/* Times are on its lifetime; 0 stands for none. */
struct drain_state {
	char node[NODE_NAME_SIZE]; /* whose it is; empty in a file of version 1 */
	struct lifetime lifetime;
	enum drain_owner owner;
	enum withheld withheld;	      /* at the last check */
	bool was_clean;		      /* it has been seen clean since it was last seen both failing and drained */
	int64_t failing_since;	      /* the first of health's failures in a row */
	int64_t clean_since;	      /* the first of the clean checks in a row, while it is drained */
	int64_t drains[DRAINS_A_DAY]; /* the past day's, latest first */
	uint32_t loss_serials[DRAINS_A_DAY]; /* for each, the serial of the logged loss that it was for, or 0 */
	uint32_t fault;			     /* as in the last failing check's condition */
	int64_t wait_until;		     /* when the health check may next ask about other nodes */
};
