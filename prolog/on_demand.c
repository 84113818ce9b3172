/*
 * The prolog's calls that need libslurm or libibmad. Their code is in libibcheck.so, and to load that would add a
 * quarter to every job start. So the prolog links these in their place, and a sound node never reaches them.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "drain/node_drain.h"
#include "job/prolog.h"
#include "probe/port_query.h"
#include "slurm/cluster.h"
#include "util/log.h"
#include "util/paths.h"

#define IN_LIBRARY(function) ((__typeof__(function) *)find(#function))

/* Only the worker's own process ends here, and the prolog logs what it printed. */
static void *find(const char *name)
{
	/* Global, since Slurm's plugins look for libslurm's symbols there. */
	void *library = dlopen(LIBRARY_PATH, RTLD_LAZY | RTLD_GLOBAL);
	void (*open_log)(void) = library ? dlsym(library, "log_open_for_slurm") : NULL;
	void *function = open_log ? dlsym(library, name) : NULL;

	if (!function) {
		fprintf(stderr, "%s\n", dlerror());
		exit(EXIT_FAILURE);
	}
	open_log();
	return function;
}

void port_query_run(const struct port_request *request, struct port_query *query)
{
	IN_LIBRARY(port_query_run)(request, query);
}

int cluster_load(struct cluster *cluster, struct error *error)
{
	return IN_LIBRARY(cluster_load)(cluster, error);
}

int node_drain_ask(struct check *check, const struct failed_step *step, struct drain *drain, enum drain_step first,
		   struct error *error)
{
	return IN_LIBRARY(node_drain_ask)(check, step, drain, first, error);
}

int job_action_patience(const struct starting_job *starting, const char *node, const struct cluster *cluster,
			int64_t *patience, struct error *error)
{
	return IN_LIBRARY(job_action_patience)(starting, node, cluster, patience, error);
}

int job_action_recall_move(struct starting_job *starting, struct error *error)
{
	return IN_LIBRARY(job_action_recall_move)(starting, error);
}

int job_action_take(struct starting_job *starting, const struct node_facts *node, struct error *error)
{
	return IN_LIBRARY(job_action_take)(starting, node, error);
}
