/* The drains that Action=observe or MaxDrained keeps back now, and has kept back in the period. */
#include "cli/view/status.h"

#include "cli/common/allocated.h"
#include "drain/drain.h"
#include "drain/max_drained.h"

/* A node that would be drained if there is room, in a copy of the table. */
struct candidate {
	struct slurm_node *node;
	struct config config;
};

bool status_would_drain(const struct cluster_view *view, const struct slurm_node *node)
{
	return node_note_severity(&node->note) == SEVERITY_FAIL &&
	       node->note.why_in_service == IN_SERVICE_OBSERVE && !node->note.stamp.has_bad_config &&
	       !node->drained_by && !node_table_is_down(node) && !node->maintenance &&
	       cluster_view_publishes(view, node->name);
}

static bool is_exempt(const struct candidate *candidate)
{
	const struct node_note *note = &candidate->node->note;

	return max_drained_exempts(&candidate->config.max_drained, note->findings->endangers_fabric,
				   note->is_cut_off);
}

/* Orders by the MaxDrained that holds for them, the cluster's own last. */
static int compare_caps(const void *first, const void *second)
{
	const struct candidate *a = first, *b = second;
	const struct max_drained *one = &a->config.max_drained, *other = &b->config.max_drained;
	int order = one->nodes && other->nodes ? strverscmp(one->nodes, other->nodes) : !one->nodes - !other->nodes;

	order = order ? order : COMPARE(one->share, other->share);
	order = order ? order : COMPARE(one->least, other->least);
	return order ? order : is_exempt(b) - is_exempt(a);
}

static int compare_candidates(const void *one, const void *other)
{
	const struct candidate *a = one, *b = other;
	int order = compare_caps(a, b);

	return order ? order : COMPARE(a->node, b->node);
}

static void drain_first(struct candidate *candidates, size_t count, size_t drains)
{
	for (size_t i = 0; i < count; i++) {
		candidates[i].node->drained_by = i < drains ? BY_US : BY_NOBODY;
		candidates[i].node->ours.endangers_fabric = candidates[i].node->note.findings->endangers_fabric;
		candidates[i].node->ours.has_lost_fabric = candidates[i].node->note.is_cut_off;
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
	enum drain_request request;

	drain.finding.has_lost_fabric = candidate->node->note.is_cut_off;
	while ((request = drain_decide(&drain)) == DO_LOAD_NODE)
		continue;
	return request == DO_DRAIN;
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

/* All nodes that only observe compete for room, and the chosen ones are counted. */
void status_count_observed(struct status *status)
{
	const struct cluster_view *view = status->view;
	struct node_table table = { .nodes = allocated(calloc(view->notes->count, sizeof(*table.nodes))) };
	struct candidate *candidates = allocated(calloc(view->notes->count, sizeof(*candidates)));
	struct observed *observed = &status->observed;
	size_t count = 0;

	for (size_t i = 0; i < view->notes->count; i++) {
		struct candidate *candidate = &candidates[count];

		table.nodes[table.count++] = view->notes->nodes[i];
		if (!status_would_drain(view, &table.nodes[i]))
			continue;
		candidates[count++].node = &table.nodes[i];
		config_for_node(view->config, candidate->node->name, &candidate->config, IGNORED);
		observed->at_most |= view->chosen[i] && candidate->config.max_drained.is_default;
		observed->config_differs |= view->chosen[i] && !candidate->config.observe;
		candidate->config.observe = false;
	}
	ARRAY_SORT(candidates, count, compare_candidates);
	for_each_run(first, length, candidates, count, compare_caps)
		fill_cap(&candidates[first], length, &table);
	for_each_in(candidate, candidates, count) {
		observed->drains +=
			candidate->node->drained_by == BY_US && view->chosen[candidate->node - table.nodes];
		config_free(&candidate->config);
	}
	free(candidates);
	free(table.nodes);
}

int64_t status_resume_after(const struct cluster_view *view, const struct slurm_node *node)
{
	struct config config;

	if (node->note.stamp.action != ACTION_UNTOLD)
		return node->note.stamp.resume_after;
	config_for_node(view->config, node->name, &config, IGNORED);
	int64_t seconds = config.resume_after / SECOND;

	config_free(&config);
	return seconds;
}

/* A failure that begins before the node would have been back belongs to the same drain. */
static struct kept_back add_up(const struct cluster_view *view, const struct slurm_node *node,
			       enum why_in_service why)
{
	struct kept_back kept = { .node = node };
	int64_t back = 0;

	for_each_in(episode, node->note.episodes.items, node->note.episodes.count) {
		if (episode->kind != EPISODE_FAILURE || episode->why_in_service != why ||
		    !cluster_view_has_episode(view, episode))
			continue;
		int64_t until = episode->until ? episode->until : view->now;

		if (episode->end == END_PASSED)
			until = MIN(until + status_resume_after(view, node), view->now);
		kept.drains += episode->from > back;
		kept.seconds += MAX(until - MAX(MAX(episode->from, view->period.from), back), 0);
		back = MAX(back, until);
		if (!kept.latest || !kept.latest->waits_for_admin)
			kept.latest = episode;
	}
	return kept;
}

static int compare_kept_back(const void *one, const void *other)
{
	const struct kept_back *a = one, *b = other;
	int order = COMPARE(a->latest->why_in_service, b->latest->why_in_service);

	order = order ? order : COMPARE(b->latest->waits_for_admin, a->latest->waits_for_admin);
	order = order ? order : COMPARE(b->seconds, a->seconds);
	return order ? order : COMPARE(a->node, b->node);
}

void status_find_kept_back(struct status *status)
{
	const struct cluster_view *view = status->view;

	for_each_node(node, view->notes) {
		for (enum why_in_service why = IN_SERVICE_OBSERVE; why <= IN_SERVICE_MAX_DRAINED; why++) {
			struct kept_back kept = add_up(view, node, why);

			if (kept.latest && cluster_view_has_node(view, node))
				*ARRAY_APPEND(status->kept_back, status->kept_back_count) = kept;
		}
	}
	ARRAY_SORT(status->kept_back, status->kept_back_count, compare_kept_back);
}
