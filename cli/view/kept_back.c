#include "cli/view/kept_back.h"

#include "policy/drain.h"

/* A node that would be drained if there is room, in a copy of the table. */
struct candidate {
	struct slurm_node *node;
	struct config config;
	size_t place; /* in the table */
};

bool observed_would_drain(const struct cluster_view *view, const struct slurm_node *node)
{
	return node_note_severity(&node->note) == SEVERITY_FAIL && node->note.withheld == IN_SERVICE_OBSERVE &&
	       !node->note.stamp.has_bad_config && !node->drained_by && !node_table_is_down(node) &&
	       !node->maintenance && cluster_view_publishes(view, node->name);
}

static bool is_exempt(const struct candidate *candidate)
{
	return candidate->node->note.findings->endangers_fabric;
}

/* Orders by the MaxDrained that holds for them, the cluster's own last. */
static int compare_caps(const struct candidate *a, const struct candidate *b)
{
	const struct max_drained *one = &a->config.max_drained, *other = &b->config.max_drained;
	int order = one->nodes && other->nodes ? strverscmp(one->nodes, other->nodes) : !one->nodes - !other->nodes;

	order = order ? order : (one->share > other->share) - (one->share < other->share);
	order = order ? order : (one->least > other->least) - (one->least < other->least);
	return order ? order : is_exempt(b) - is_exempt(a);
}

static int compare_candidates(const void *one, const void *other)
{
	const struct candidate *a = one, *b = other;
	int order = compare_caps(a, b);

	return order ? order : (a->place > b->place) - (a->place < b->place);
}

static void drain_first(struct candidate *candidates, size_t count, size_t drains)
{
	for (size_t i = 0; i < count; i++) {
		candidates[i].node->drained_by = i < drains ? BY_US : BY_NOBODY;
		candidates[i].node->ours.endangers_fabric = is_exempt(&candidates[i]);
	}
}

static bool would_be_drained(const struct candidate *candidate, const struct node_table *table)
{
	struct drain drain = {
		.caller = CALLER_SWEEP,
		.node = candidate->node->name,
		.config = &candidate->config,
		.finding = *candidate->node->note.findings,
		.self = candidate->node,
		.partitions = &(struct partitions){ 0 },
		.table = table,
	};
	enum drain_step step;

	while ((step = drain_decide(&drain)) == STEP_LOAD_NODE)
		continue;
	return step == STEP_DRAIN;
}

/* Each decision counts the whole cluster, so the first node that finds no room is found by bisection. */
static void fill_cap(struct candidate *candidates, size_t count, const struct node_table *table)
{
	size_t drains = 0, most = count;

	while (drains < most) {
		size_t middle = (drains + most) / 2;

		drain_first(candidates, count, middle);
		if (would_be_drained(&candidates[middle], table))
			drains = middle + 1;
		else
			most = middle;
	}
	drain_first(candidates, count, drains);
}

int observed_count(struct observed *observed, const struct cluster_view *view, const bool *chosen,
		   struct error *error)
{
	struct node_table table = { calloc(view->notes->count + 1, sizeof(*table.nodes)), view->notes->count,
				    NULL };
	struct candidate *candidates = calloc(table.count + 1, sizeof(*candidates));
	size_t count = 0;
	struct error ignored;

	*observed = (struct observed){ 0 };
	if (!table.nodes || !candidates) {
		free(table.nodes);
		free(candidates);
		return error_set(error, "out of memory");
	}
	memcpy(table.nodes, view->notes->nodes, table.count * sizeof(*table.nodes));
	for (size_t i = 0; i < table.count; i++) {
		if (!observed_would_drain(view, &table.nodes[i]))
			continue;
		struct candidate *candidate = &candidates[count++];

		*candidate = (struct candidate){ .node = &table.nodes[i], .place = i };
		config_for_node(view->config, candidate->node->name, &candidate->config, &ignored);
		observed->at_most |= chosen[i] && candidate->config.max_drained.spares_partitions;
		observed->config_differs |= chosen[i] && !candidate->config.observe;
		candidate->config.observe = false;
	}
	qsort(candidates, count, sizeof(*candidates), compare_candidates);
	for (size_t first = 0, next = 0; first < count; first = next) {
		while (next < count && compare_caps(&candidates[first], &candidates[next]) == 0)
			next++;
		fill_cap(&candidates[first], next - first, &table);
	}
	for_each_in(candidate, candidates, count) {
		observed->drains += candidate->node->drained_by == BY_US && chosen[candidate->place];
		config_free(&candidate->config);
	}
	free(candidates);
	free(table.nodes);
	return 0;
}
