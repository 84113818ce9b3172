/* How Slurm is set up, for a person's commands. */
#pragma once

#include "model/snapshot.h"
#include "util/file.h"

/* libslurm gives up on a controller after MessageTimeout, which is 10 s by default. */
#define SETUP_TIME_LIMIT (25 * SECOND)

/* cluster_connect(), or an error where that would end the process. */
int setup_connect(struct error *error);

/* The settings of the controller that decide how much Slurm can tell of the past. */
struct site {
	char cluster[NODE_NAME_SIZE];
	bool has_accounting; /* by slurmdbd */
	bool hides_jobs;     /* PrivateData=jobs */
	bool has_prolog;
	int64_t health_interval; /* in seconds; 0 without a health check */
	int64_t min_job_age;	 /* the seconds for which the controller keeps an ended job; 0 for ever */
};

int site_load(struct site *site, struct error *error);
