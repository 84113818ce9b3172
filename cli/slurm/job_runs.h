/*
 * Where and when a job ran. An id may stand for several runs: an array's tasks, a heterogeneous job's components,
 * and each start of a job that was requeued. The controller has only the latest run of a recent job, and slurmdbd
 * has the rest.
 */
#pragma once

#include "cli/slurm/setup.h"

#define JOB_WHOLE (-1)

/* As sacct takes it: 123, 123_4 for an array's task, or 123+1 for a component. */
struct job_name {
	uint32_t id;
	int64_t task, component; /* or JOB_WHOLE */
	bool is_this_run; /* of the job that we are in: neither its earlier runs, nor the rest of its array */
};

struct job_run {
	uint32_t id;		    /* the plain one */
	struct phrase label;	    /* "123", "123_4" or "123+1" */
	char name[LABEL_SIZE];	    /* the job's own */
	const char *state;	    /* as Slurm spells it */
	int64_t submit, start, end; /* `start` is 0 if it has not run, and `end` is 0 until it ends */
	char *nodes;		    /* a hostlist */
	char *admin_comment;	    /* which may have notes of earlier runs */
	int64_t only_restarts;	    /* if not -1, only the notes of the run after so many restarts are wanted */
	bool has_events;	    /* set by whoever looks for them */
};

struct job_runs {
	struct job_run *runs; /* by id, and then by start */
	size_t count;
	bool exists;	      /* though it may not have run */
	bool is_component;    /* only one component of a heterogeneous job was named */
	bool lacks_runs;      /* it was requeued or resized, and not all earlier runs were found */
	bool may_lack_tasks;  /* it is an array, of which the controller may have forgotten some */
	struct error trouble; /* why slurmdbd did not help, if it was needed */
};

int job_name_parse(const char *text, struct job_name *name, struct error *error);

/* Fails only if the controller does. The result is to be freed either way. */
int job_runs_load(struct job_runs *runs, const struct job_name *name, const struct site *site, struct error *error);
void job_runs_free(struct job_runs *runs);
