#include "drain/drainer.h"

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
	return request->config->observe ? DRAIN_ONLY_OBSERVING : DRAIN_MADE;
}

/* Counts again after a drain, and undoes it if it is one too many. */
static int confirm(const struct drain_request *request, struct node_state *state, struct error *error)
{
	const struct max_drained *max = &request->config->max_drained;
	struct drain_count count;

	for (int recount = 0;; recount++) {
		if (nodes_count_drains(request->node, max, &count, state, error) < 0)
			return -1;
		enum max_drained_ruling ruling = max_drained_rule(max, &count);

		if (state->drained_by != BY_US)
			return state->drained_by == BY_ADMIN ? DRAIN_MADE : DRAIN_PAST_MAX;
		if (ruling == MAX_DRAINED_KEEP)
			return DRAIN_MADE;
		if (ruling == MAX_DRAINED_UNDO || recount == RECOUNTS)
			return nodes_undrain(request->node, error) < 0 ? -1 : DRAIN_PAST_MAX;
		clock_sleep(RECOUNT_PAUSE);
	}
}

int drainer_drain(const struct drain_request *request, struct node_state *state, struct error *error)
{
	const struct max_drained *max = &request->config->max_drained;
	struct drain_count count;

	if (outcome_for(request, state) != DRAIN_MADE)
		return outcome_for(request, state);
	if (request->endangers_fabric)
		return nodes_drain(request->node, request->reason, error) < 0 ? -1 : DRAIN_MADE;
	if (nodes_count_drains(request->node, max, &count, state, error) < 0)
		return -1;
	if (outcome_for(request, state) != DRAIN_MADE)
		return outcome_for(request, state);
	if (max_drained_rule(max, &count) != MAX_DRAINED_KEEP)
		return DRAIN_PAST_MAX;
	return nodes_drain(request->node, request->reason, error) < 0 ? -1 : confirm(request, state, error);
}

const char *drainer_why_not(enum drain_outcome outcome)
{
	static const char *const texts[] = {
		[DRAIN_ALREADY_OURS] = "it is drained already", [DRAIN_ALREADY_ADMINS] = "an admin has drained it",
		[DRAIN_NODE_BUSY] = "it is down or rebooting",	[DRAIN_ONLY_OBSERVING] = "Action=observe",
		[DRAIN_PAST_MAX] = "MaxDrained is reached",
	};

	return texts[outcome];
}

const char *drainer_drain_host(const struct drain_request *request, struct error *error)
{
	struct node_state state;
	int outcome =
		nodes_load_state(request->node, &state, error) < 0 ? -1 : drainer_drain(request, &state, error);

	return outcome < 0 ? error->text : drainer_why_not(outcome);
}
