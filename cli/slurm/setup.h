/* The settings of the controller that decide how much Slurm can tell of the past. */
#pragma once

#include "model/snapshot.h"
#include "util/error.h"

struct site {
	char cluster[NODE_NAME_SIZE];
	bool has_accounting; /* by slurmdbd */
	bool hides_jobs;     /* PrivateData=jobs */
	bool has_prolog;
	int64_t health_interval; /* in seconds; 0 without a health check */
	int64_t min_job_age;	 /* the seconds for which the controller keeps an ended job; 0 for ever */
};

int site_load(struct site *site, struct error *error);
