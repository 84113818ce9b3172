/* The pipeline of a whole subnet: sweep, perhaps sweep again, and judge each link under its own host's config. */
#pragma once

#include "check/check.h"
#include "fabric/sweep.h"
#include "rules/triage.h"

struct survey {
	const struct check *check; /* of this node */
	struct sweep_start start;
	struct subnet *before, *subnet;
	struct triage triage;
};

/* Chooses the local port from a check that has run, unless one is named. Leaves nothing to close on failure. */
int survey_open(struct survey *survey, const struct check *check, const char *port, struct error *error);
void survey_close(struct survey *survey);

/* Sweeps and judges. It may be called again, and then replaces the last sweep. */
int survey_run(struct survey *survey, struct error *error);

/* Keeps the last sweep, for later ones to be held against. */
void survey_start_watch(struct survey *survey);

/* Loads the config as a host would, or as it is for all nodes if the name is empty. It must be freed either way. */
int survey_load_config(const struct survey *survey, const char *host, struct config *config, struct error *error);
