#include "cli/pingpong/launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/hostlist.h"
#include "util/array.h"
#include "util/macros.h"

#define MAX_HET_GROUPS 128 /* Slurm's own limit */
#define NO_STEP UINT32_MAX

/* 0 for an ordinary job. */
static unsigned het_size(void)
{
	return MIN(text_id(getenv("SLURM_HET_SIZE")), MAX_HET_GROUPS);
}

static const char *group_variable(const char *name, unsigned group)
{
	char full[64];

	text_format(full, sizeof(full), "%s_HET_GROUP_%u", name, group);
	return getenv(full) ? getenv(full) : getenv(name);
}

char *launch_job_nodes(void)
{
	char *nodes = NULL;

	for (unsigned group = 0; group < MAX(het_size(), 1); group++) {
		const char *more = group_variable("SLURM_JOB_NODELIST", group);
		char *before = nodes;

		if (!more || asprintf(&nodes, "%s%s%s", before ? before : "", before ? "," : "", more) < 0)
			nodes = NULL;
		free(before);
		if (!nodes)
			break;
	}
	return nodes;
}

/* A node that is in several components goes to the first. */
static int add_component(struct launch *launch, struct testbed *testbed, unsigned group, struct error *error)
{
	const char *listed = group_variable("SLURM_JOB_NODELIST", group);
	struct launch_step *step = &launch->steps[launch->count++];
	char *nodes = strdup(listed ? listed : "");
	int result = nodes ? hostlist_parse(nodes, error) : error_set(error, "out of memory");

	for (struct job_node *node = testbed->nodes; result == 0 && node < testbed->nodes + testbed->node_count;
	     node++)
		if (node->step == NO_STEP && hostlist_has(nodes, node->name))
			node->step = group;
	free(nodes);
	*step = (struct launch_step){ .way = WAY_IN_JOB, .het_group = het_size() > 1 ? (int)group : -1 };
	return result < 0 ? -1
			  : job_gres_for_step(text_id(group_variable("SLURM_JOB_ID", group)), step->gres, error);
}

int launch_plan_in_job(struct launch *launch, struct testbed *testbed, struct error *error)
{
	unsigned groups = MAX(het_size(), 1);

	*launch = (struct launch){ .steps = calloc(groups, sizeof(*launch->steps)) };
	if (!launch->steps)
		return error_set(error, "out of memory");
	for (unsigned i = 0; i < testbed->node_count; i++)
		testbed->nodes[i].step = NO_STEP;
	for (unsigned group = 0; group < groups; group++)
		if (add_component(launch, testbed, group, error) < 0)
			return -1;
	for (unsigned i = 0; i < testbed->node_count; i++)
		if (testbed->nodes[i].step == NO_STEP)
			return error_set(error, "%s is not a node of this job", testbed->nodes[i].name);
	return 0;
}

static int place_outside(struct launch *launch, struct job_node *node, const struct candidate *candidate)
{
	bool drained = candidate->availability == AVAILABLE_DRAINED;
	struct launch_step wanted = {
		.way = drained ? WAY_UNALLOCATED : WAY_ALLOCATED,
		.partition = drained ? "" : candidate->partition,
		.busy = candidate->availability == AVAILABLE_LATER,
	};

	for (node->step = 0; node->step < launch->count; node->step++)
		if (launch->steps[node->step].busy == wanted.busy &&
		    strcmp(launch->steps[node->step].partition, wanted.partition) == 0)
			return 0;
	struct launch_step *added = ARRAY_ADD(launch->steps, launch->count);

	if (added)
		*added = wanted;
	return added ? 0 : -1;
}

int launch_plan_outside(struct launch *launch, struct testbed *testbed, const struct candidates *candidates,
			struct error *error)
{
	*launch = (struct launch){ 0 };
	for (struct job_node *node = testbed->nodes; node < testbed->nodes + testbed->node_count; node++) {
		const struct candidate *candidate = candidates_find(candidates, node->name);

		if (!candidate)
			return error_set(error, "the controller knows no node \"%s\"", node->name);
		const char *obstacle = candidates_obstacle(candidate->availability);

		if (obstacle)
			testbed_set_trouble(&node->trouble, CODE_UNREADABLE, SEVERITY_UNKNOWN, false,
					    "was not tested, as %s", obstacle);
		else if (place_outside(launch, node, candidate) < 0)
			return error_set(error, "out of memory");
	}
	return 0;
}
