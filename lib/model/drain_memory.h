/* What a node remembers of its own drains and its note, so that it need not ask the controller while it is sound.
 */
#pragma once

#include "model/snapshot.h"

enum drain_owner {
	OWNER_NONE,
	OWNER_US,      /* we drained it, as far as we know */
	OWNER_ADMIN,   /* an admin has put a reason of their own on our drain */
	OWNER_UNKNOWN, /* the controller has not said since the boot, or since we began to change the drain */
};

/* Why a node that fails is in service. */
enum why_in_service {
	IN_SERVICE_NONE, /* it is sound, or drained */
	IN_SERVICE_FIRST_FAILURE,
	IN_SERVICE_OBSERVE,
	IN_SERVICE_MAX_DRAINED,
	IN_SERVICE_FABRIC_EVENT, /* only in the notes of release 0.1.0 */
	IN_SERVICE_MAINTENANCE,
	IN_SERVICE_NODE_BUSY,
	IN_SERVICE_OUTAGE, /* so many nodes fail that it waits for its turn to count the drains */
	IN_SERVICE_COUNT,
};

extern const char *const why_in_service_names[IN_SERVICE_COUNT];

/* Times are on the history's lifetime; 0 stands for none. */
struct drain_memory {
	char node[NODE_NAME_SIZE];
	enum drain_owner owner;
	uint32_t reason;	      /* a hash of the one that we gave our drain, or found it with; 0 for none */
	enum why_in_service withheld; /* at the last check */
	bool was_clean;		      /* it has been seen clean since it was last seen both failing and drained */
	int64_t failing_since;	      /* the first of the health check's failures in a row */
	int64_t clean_since;	      /* the first of the clean checks in a row */
	int64_t drains[2];	      /* the latest two that count towards the third in a day, the latest first */
	int64_t wait_until;	      /* when it may next load the node table */

	/* The MaxDrained under which the drains were last counted, and whether that is due again. */
	unsigned cap_share, cap_least;
	bool must_recount;

	/* Hashes of what the node's Comment holds: of its findings and events, and of its stamp. */
	uint32_t published, stamp;
};
