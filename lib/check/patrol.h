/* The pipeline of a whole subnet: sweep, perhaps sweep again, and judge each link under its own host's config. */
#pragma once

#include "check/check.h"
#include "fabric/sweep.h"
#include "rules/triage.h"

struct patrol {
	const struct check *check; /* of this node */
	struct sweep_start start;
	struct subnet *before, *subnet;
	struct triage triage;
};

/* Chooses the local port from a check that has run, unless one is named. Leaves nothing to close on failure. */
int patrol_open(struct patrol *patrol, const struct check *check, const char *port, struct error *error);
void patrol_close(struct patrol *patrol);

/* Sweeps and judges. It may be called again, and then replaces the last sweep. */
int patrol_run(struct patrol *patrol, struct error *error);

/* Keeps the last sweep, for later ones to be held against. */
void patrol_start_watch(struct patrol *patrol);

/* Loads the config as a host would, or as it is for all nodes if the name is empty. It must be freed either way. */
int patrol_load_config(const struct patrol *patrol, const char *host, struct config *config, struct error *error);
