/* What a node remembers of its own drains, so that it need not ask the controller while it is healthy. */
#pragma once

#include "model/lifetime.h"

#define DRAINS_A_DAY 3

enum hold {
	HOLD_NONE,
	HOLD_OURS,    /* we drained it, as far as we know */
	HOLD_TAKEN,   /* an admin has put a reason of their own on our drain */
	HOLD_UNKNOWN, /* the ledger may have been lost */
};

/* Times are on its lifetime; 0 stands for none. */
struct ledger {
	struct lifetime lifetime;
	enum hold hold;
	bool mended;		      /* it has been seen clean since it was last seen both failing and drained */
	int64_t failing_since;	      /* the first of health's failures in a row */
	int64_t clean_since;	      /* the first of the clean checks in a row, while held */
	int64_t drains[DRAINS_A_DAY]; /* the past day's, latest first */
};
