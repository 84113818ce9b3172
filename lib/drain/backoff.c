#include "drain/backoff.h"

#include <string.h>
#include <sys/random.h>

#include "policy/outage.h"
#include "slurm/partitions.h"

static uint32_t chance(void)
{
	uint32_t number = 0;

	return getrandom(&number, sizeof(number), GRND_NONBLOCK) < 0 ? (uint32_t)clock_uptime() : number;
}

/* A node in service contends with others in service, and a drained one only with those that count again too. */
static bool contends(const struct noted_node *other, const struct drain_state *state)
{
	if (other->down)
		return false;
	if (other->drained)
		return other->state.drained_by == BY_US && state->owner == OWNER_US;
	return other->note->severity == SEVERITY_FAIL || reason_code(other->note->summary) == CODE_FLAP;
}

/* Returns the distance of the farthest node that was asked about and contends, 0 for none, or -1. */
static int estimate_outage(const struct drain_state *state, const struct node_names *members, unsigned nearest,
			   struct error *error)
{
	size_t place = 0;

	while (place < members->count && strcmp(members->names[place], state->node) != 0)
		place++;
	for (unsigned distance = OUTAGE_FARTHEST; distance >= nearest; distance = outage_nearer(distance)) {
		struct node_notes one;

		if (distance > place)
			continue;
		int result = node_notes_load_one(members->names[place - distance], &one, error);
		bool found = result == 0 && one.count > 0 && contends(one.nodes, state);

		node_notes_free(&one);
		if (result < 0 || found)
			return found ? (int)distance : -1;
	}
	return 0;
}

int backoff_may_load(struct drain_state *state, const struct condition *condition, struct error *error)
{
	struct partitions partitions;

	if (drain_is_waiting(state, condition))
		return false;
	int size = partitions_load(state->node, &partitions, error);

	if (size == 0 && partitions.count > 0 && partitions.items->count > OUTAGE_SMALL_PARTITION)
		size = estimate_outage(state, partitions.items,
				       condition->by_health ? OUTAGE_NEAREST : OUTAGE_NEAREST_FOR_A_JOB, error);
	partitions_free(&partitions);
	if (size <= 0)
		return size < 0 ? -1 : true;
	if (!condition->by_health)
		return false;
	if (state->wait_until && outage_is_turn(size, chance()))
		return true;
	state->wait_until = state->lifetime.now + outage_wait(size, chance());
	return false;
}

void backoff_after_load(struct drain_state *state, const struct node_notes *table)
{
	unsigned others = 0;

	for (const struct noted_node *other = table->nodes; other < table->nodes + table->count; other++)
		others += strcmp(other->name, state->node) != 0 && contends(other, state);
	state->wait_until =
		state->lifetime.now + (table->count > OUTAGE_SMALL_PARTITION ? outage_wait(others, chance()) : 0);
}
