/* What a node remembers of its drains and its note, so that it need not ask the controller while it is sound. */
#pragma once

#include "model/episode.h"

enum drain_owner {
	OWNER_NONE,
	OWNER_US,      /* we drained it, as far as we know */
	OWNER_ADMIN,   /* an admin has added to our reason, or has replaced it and the node is not yet sound */
	OWNER_UNKNOWN, /* the controller has not said since the boot, or since we began to change the drain */
};

/* The outcome of the drain rule, as far as a job start needs it. */
enum drain_result {
	DRAIN_NOT_TRIED, /* the node is sound, or we only observe, or no decision could be made */
	DRAIN_IN_FORCE,	 /* by us or by an admin */
	DRAIN_LEFT_IN_SERVICE,
};

/* Times are on the history's lifetime; 0 stands for none. */
struct drain_memory {
	char node[NODE_NAME_SIZE];
	enum drain_owner owner;
	uint32_t reason; /* a hash of the one that we gave our drain, or found it with; 0 for none */
	enum why_in_service why_in_service; /* at the last check */
	bool was_clean;			    /* it has been sound since it last failed while drained */
	int64_t failing_since;		    /* the first of the health check's failures in a row */
	int64_t clean_since;		    /* the first of the clean checks in a row */
	int64_t drains[2];   /* the latest two that count towards the third in a day, the latest first */
	int64_t wait_until;  /* when it may next load the node table */
	int64_t compared_at; /* when it last looked for other hosts that share its losses */

	/* The MaxDrained under which the drains were last counted, and whether that is due again. */
	unsigned cap_share, cap_least;
	bool must_recount;
	bool is_unconfirmed; /* it is due because the count that follows a drain was cut short */

	/* Hashes of what the node's Comment holds: of its findings and events, and of its stamp. */
	uint32_t published, stamp;

	int64_t watched_until; /* its last check that read the ports, in Unix time; or 0 */
	bool has_rebooted;     /* since then, and its week does not say so yet */
	struct episodes episodes;
};
