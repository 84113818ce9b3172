#include "cli/pingpong/pingpong.h"

#include "cli/common/allocated.h"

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

		if (!more) {
			free(nodes);
			return NULL;
		}
		int length = asprintf(&nodes, "%s%s%s", before ? before : "", before ? "," : "", more);

		allocated(length < 0 ? NULL : nodes);
		free(before);
	}
	return nodes;
}

/* A node that is in several components goes to the first. */
static int add_component(struct steps *steps, struct testbed *testbed, unsigned group, struct error *error)
{
	const char *listed = group_variable("SLURM_JOB_NODELIST", group);
	struct step *step = ARRAY_APPEND(steps->items, steps->count);
	char *nodes = allocated(strdup(listed ? listed : ""));
	int result = hostlist_parse(nodes, error);

	for_each_in(node, testbed->nodes, testbed->node_count)
		if (result == 0 && node->step == NO_STEP && hostlist_has(nodes, node->name))
			node->step = group;
	free(nodes);
	step->plan = (struct step_plan){ .way = WAY_IN_JOB, .het_group = het_size() > 1 ? (int)group : -1 };
	return result < 0
		       ? -1
		       : job_gres_for_step(text_id(group_variable("SLURM_JOB_ID", group)), step->plan.gres, error);
}

int launch_plan_in_job(struct steps *steps, struct testbed *testbed, struct error *error)
{
	for (unsigned i = 0; i < testbed->node_count; i++)
		testbed->nodes[i].step = NO_STEP;
	for (unsigned group = 0; group < MAX(het_size(), 1); group++)
		if (add_component(steps, testbed, group, error) < 0)
			return -1;
	for (unsigned i = 0; i < testbed->node_count; i++)
		if (testbed->nodes[i].step == NO_STEP)
			return error_set(error, "%s is not a node of this job", testbed->nodes[i].name);
	return 0;
}

static void place_outside(struct steps *steps, struct job_node *node, const struct candidate *candidate)
{
	bool drained = candidate->availability == AVAILABLE_DRAINED;
	struct step_plan wanted = {
		.way = drained ? WAY_UNALLOCATED : WAY_ALLOCATED,
		.partition = drained ? "" : candidate->partition,
		.busy = candidate->availability == AVAILABLE_LATER,
		.room = drained ? UINT32_MAX : MAX(candidate->max_nodes, 1) - 1,
	};

	for (node->step = 0; node->step < steps->count; node->step++) {
		struct step_plan *plan = &steps->items[node->step].plan;

		if (plan->room && plan->busy == wanted.busy && strcmp(plan->partition, wanted.partition) == 0) {
			plan->room--;
			return;
		}
	}
	ARRAY_APPEND(steps->items, steps->count)->plan = wanted;
}

int launch_plan_outside(struct steps *steps, struct testbed *testbed, const struct candidates *candidates,
			struct error *error)
{
	for_each_in(node, testbed->nodes, testbed->node_count) {
		const struct candidate *candidate = candidates_find(candidates, node->name);

		if (!candidate)
			return error_set(error, "the controller knows no node \"%s\"", node->name);
		const char *obstacle = candidates_obstacle(candidate);

		if (obstacle)
			testbed_set_unknown(&node->trouble, "was not tested, as %s", obstacle);
		else
			place_outside(steps, node, candidate);
	}
	return 0;
}
