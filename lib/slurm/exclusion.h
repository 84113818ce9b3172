/* Keeps a requeued job off faulty nodes. One whose exclusions leave it too few is held, so that is asked first. */
#pragma once

#include "slurm/jobs.h"

#define MOST_COMPONENTS 128 /* Slurm's limit */

/* Whom a job avoids, besides the nodes that it names: those whose notes say that they would turn it away too. */
enum avoid {
	AVOID_NO_MORE,
	AVOID_CUT_OFF,
	AVOID_DOUBTFUL,
};

struct avoidance {
	const char *nodes; /* a hostlist */
	enum avoid also;
	bool can_wait;	 /* for nodes that are drained, down or reserved, as it has nothing better to do */
	int64_t max_age; /* of the node table */
};

/* The new list of excluded nodes, for each component that gets one. */
struct exclusion {
	unsigned count;
	struct {
		uint32_t job;
		char *nodes;
	} components[MOST_COMPONENTS];
};

/*
 * For a running job. Returns 1 if it can do without those nodes, or else 0 or -1, saying why. When in doubt it says
 * no. The exclusion is then empty.
 */
int exclusion_plan(const struct job *job, const struct avoidance *avoidance, struct exclusion *exclusion,
		   struct error *error);

/* Only a pending job takes exclusions, so this follows the requeue. */
int exclusion_apply(const struct exclusion *exclusion, struct error *error);

/* Leaves it empty. */
void exclusion_free(struct exclusion *exclusion);

/* Gives an objection for each of a running job's nodes whose note says that it has lost all its ports. */
int exclusion_find_cut_off(const struct job *job, struct job_reports *objections, struct error *error);
