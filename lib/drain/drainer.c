#include "drain/drainer.h"

#include "slurm/drain_count.h"
#include "slurm/nodes.h"

/* How long a drain that is one too many waits for later ones to give way. */
#define RECOUNT_PAUSE 200
#define RECOUNTS 10

static enum drain_outcome outcome_for(const struct drain_request *request, const struct node_state *state)
{
	if (state->drained_by != BY_NOBODY)
		return state->drained_by == BY_US ? DRAIN_ALREADY_OURS : DRAIN_ALREADY_ADMINS;
	if (state->busy)
		return DRAIN_NODE_BUSY;
	if (state->maintenance)
		return DRAIN_UNDER_MAINTENANCE;
	return request->config->observe ? DRAIN_ONLY_OBSERVING : DRAIN_MADE;
}

static enum drain_outcome refusal(const struct drain_count *count, const struct max_drained *max)
{
	return count->others < max_drained_limit(max, count) ? DRAIN_LAST_OF_PARTITION : DRAIN_PAST_MAX;
}

/* Counts again after a drain, and undoes it if it is one too many. */
static int confirm(const struct drain_request *request, const struct partitions *partitions,
		   struct node_state *state, struct node_notes *table, struct error *error)
{
	const struct max_drained *max = &request->config->max_drained;

	for (int recount = 0;; recount++) {
		const struct noted_node *self = node_notes_reload(table, request->node, error);

		if (!self)
			return -1;
		struct drain_count count = drain_count_take(table, self, max, partitions);
		enum max_drained_ruling ruling = max_drained_rule(max, &count);

		*state = self->state;
		if (state->drained_by != BY_US)
			return state->drained_by == BY_ADMIN ? DRAIN_MADE : DRAIN_PAST_MAX;
		if (ruling == MAX_DRAINED_KEEP)
			return DRAIN_MADE;
		if (ruling == MAX_DRAINED_UNDO || recount == RECOUNTS)
			return nodes_undrain(request->node, error) < 0 ? -1 : (int)refusal(&count, max);
		clock_sleep(RECOUNT_PAUSE);
	}
}

static int drain_within_max(const struct drain_request *request, const struct partitions *partitions,
			    struct node_state *state, struct node_notes *table, struct error *error)
{
	const struct max_drained *max = &request->config->max_drained;
	const struct noted_node *self = node_notes_find(table, request->node);

	if (!self && !(self = node_notes_reload(table, request->node, error)))
		return -1;
	struct drain_count count = drain_count_take(table, self, max, partitions);

	if (max_drained_rule(max, &count) != MAX_DRAINED_KEEP)
		return refusal(&count, max);

	/* A large table takes a while to read, and an admin's drain from that while must not be overwritten. */
	if (nodes_load_state(request->node, state, error) < 0)
		return -1;
	if (outcome_for(request, state) != DRAIN_MADE)
		return outcome_for(request, state);
	if (nodes_drain(request->node, request->reason, error) < 0)
		return -1;
	return confirm(request, partitions, state, table, error);
}

int drainer_drain(const struct drain_request *request, struct node_state *state, struct node_notes *table,
		  struct error *error)
{
	struct partitions partitions = { 0 };
	int outcome = outcome_for(request, state);

	if (outcome != DRAIN_MADE)
		return outcome;
	if (request->endangers_fabric)
		return nodes_drain(request->node, request->reason, error) < 0 ? -1 : DRAIN_MADE;
	if (request->config->max_drained.spares_partitions &&
	    partitions_load(request->node, &partitions, error) < 0)
		outcome = -1;
	else
		outcome = drain_within_max(request, &partitions, state, table, error);
	partitions_free(&partitions);
	return outcome;
}

const char *drainer_why_not(enum drain_outcome outcome)
{
	static const char *const texts[] = {
		[DRAIN_ALREADY_OURS] = "it is drained already",
		[DRAIN_ALREADY_ADMINS] = "an admin has drained it",
		[DRAIN_NODE_BUSY] = "it is down or rebooting",
		[DRAIN_ONLY_OBSERVING] = "Action=observe",
		[DRAIN_PAST_MAX] = "MaxDrained is reached",
		[DRAIN_UNDER_MAINTENANCE] = "it is under a MAINT reservation",
		[DRAIN_LAST_OF_PARTITION] = "MaxDrained leaves each partition a node",
	};

	return texts[outcome];
}

const char *drainer_drain_host(const struct drain_request *request, struct node_notes *table, struct error *error)
{
	struct node_state state;
	int outcome = nodes_load_state(request->node, &state, error) < 0
			      ? -1
			      : drainer_drain(request, &state, table, error);

	return outcome < 0 ? error->text : drainer_why_not(outcome);
}
