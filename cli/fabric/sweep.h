/* The pipeline of a whole subnet: sweep, perhaps sweep again, and judge each link under its own host's config. */
#pragma once

#include "check/check.h"
#include "cli/fabric/subnet.h"
#include "cli/fabric/sweep_rules.h"

struct sweep {
	const struct check *check; /* of this node */
	struct discover_start start;
	struct subnet *subnet, *before; /* the last sweep, and the one at the start of a watch */
	struct subnet *expected;	/* from a file, or NULL */
	struct sweep_verdict verdict;
};

/* Chooses the local port from a check that has run, unless one is named. Leaves nothing to close on failure. */
int sweep_open(struct sweep *sweep, const struct check *check, const char *port, struct error *error);
void sweep_close(struct sweep *sweep);

/* Reads a file in ibnetdiscover's format, with which each sweep then compares the cabling. */
int sweep_expect(struct sweep *sweep, const char *path, struct error *error);

/* Writes the last sweep in that format. */
int sweep_save(const struct sweep *sweep, const char *path, struct error *error);

/* Sweeps and judges. It may be called again, and then replaces the last sweep. */
int sweep_run(struct sweep *sweep, struct error *error);

/*
 * Gives each failing fault of a host its action, and logs it. Fails only if the subnet cannot be swept once more.
 */
int sweep_drain_hosts(struct sweep *sweep, struct error *error);
