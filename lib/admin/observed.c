#include "admin/observed.h"

#include <stdlib.h>
#include <string.h>

#include "config/hostlist.h"
#include "policy/max_drained.h"

/* The nodes that one MaxDrained holds for. */
struct scope {
	char *nodes; /* NULL for all */
	struct drain_count count;
};

struct trial {
	const struct node_notes *notes;
	bool *counted; /* for each node: it has, or would have, a drain that counts */
	struct scope *scopes;
	size_t scope_count;
};

enum withheld observed_withheld(const struct cluster_view *view, const struct noted_node *node)
{
	enum withheld withheld = node->note->withheld;

	if (withheld != WITHHELD_OBSERVE && withheld != WITHHELD_OUTAGE)
		return withheld;
	if (node->state.maintenance)
		return WITHHELD_MAINTENANCE;
	for (unsigned i = 0; i < node->note->event_count; i++) {
		const struct noted_event *noted = cluster_view_event(view, node, i);

		if (noted && noted->down_together)
			return WITHHELD_FABRIC_EVENT;
	}
	return withheld;
}

static bool is_observing(const struct cluster_view *view, const struct noted_node *node)
{
	return node->note->severity == SEVERITY_FAIL && !node->drained && !node->down &&
	       observed_withheld(view, node) == WITHHELD_OBSERVE && cluster_view_publishes(view, node->name);
}

static bool has_node(const struct scope *scope, const struct noted_node *node)
{
	return !scope->nodes || hostlist_has(scope->nodes, node->name);
}

/* A new scope takes the hostlist over. */
static const struct drain_count *count_in_scope(struct trial *trial, struct max_drained *max_drained)
{
	struct scope *scope = trial->scopes;

	for (; scope < trial->scopes + trial->scope_count; scope++)
		if (strcmp(scope->nodes ? scope->nodes : "", max_drained->nodes ? max_drained->nodes : "") == 0)
			return &scope->count;
	trial->scope_count++;
	scope->nodes = max_drained->nodes;
	max_drained->nodes = NULL;
	for (size_t i = 0; i < trial->notes->count; i++) {
		if (!has_node(scope, &trial->notes->nodes[i]))
			continue;
		scope->count.nodes += max_drained_counts(&trial->notes->nodes[i].state);
		scope->count.others += trial->counted[i];
	}
	return &scope->count;
}

static bool try_drain(struct trial *trial, const struct noted_node *node, struct max_drained *max_drained)
{
	char text[REASON_SIZE];
	struct reason reason;

	reason_compose(text, node->note->summary, RESUME_WHEN_CLEAN);
	if (reason_parse(text, &reason) && reason.endangers_fabric)
		return true;
	if (max_drained_rule(max_drained, count_in_scope(trial, max_drained)) != MAX_DRAINED_KEEP)
		return false;
	trial->counted[node - trial->notes->nodes] = true;
	for (size_t i = 0; i < trial->scope_count; i++)
		trial->scopes[i].count.others += has_node(&trial->scopes[i], node);
	return true;
}

static void try_all(struct trial *trial, struct observed *observed, const struct cluster_view *view,
		    const bool *chosen)
{
	const struct node_notes *notes = view->notes;

	for (size_t i = 0; i < notes->count; i++) {
		const struct node_state *state = &notes->nodes[i].state;

		trial->counted[i] = state->drained_by == BY_US && !state->reason.endangers_fabric;
	}
	for (size_t i = 0; i < notes->count; i++) {
		struct config config;
		struct error ignored;

		if (!is_observing(view, &notes->nodes[i]))
			continue;
		config_for_node(view->config, notes->nodes[i].name, &config, &ignored);
		observed->drains += try_drain(trial, &notes->nodes[i], &config.max_drained) && chosen[i];
		observed->at_most |= chosen[i] && config.max_drained.spares_partitions;
		observed->config_differs |= chosen[i] && !config.observe;
		config_free(&config);
	}
}

int observed_count(struct observed *observed, const struct cluster_view *view, const bool *chosen,
		   struct error *error)
{
	struct trial trial = {
		.notes = view->notes,
		.counted = calloc(view->notes->count + 1, sizeof(*trial.counted)),
		.scopes = calloc(view->notes->count + 1, sizeof(*trial.scopes)),
	};
	bool whole = trial.counted && trial.scopes;

	*observed = (struct observed){ 0 };
	if (whole)
		try_all(&trial, observed, view, chosen);
	for (size_t i = 0; i < trial.scope_count; i++)
		free(trial.scopes[i].nodes);
	free(trial.scopes);
	free(trial.counted);
	return whole ? 0 : error_set(error, "out of memory");
}
