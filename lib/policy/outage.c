#include "policy/outage.h"

#include "policy/max_drained.h"
#include "policy/own_check.h"
#include "policy/publish.h"
#include "util/macros.h"

/* The table costs the controller as much as one call about a single node for each so many nodes. */
#define NODES_FOR_A_CALL 128
#define ENOUGH_FAILING 2
#define NEWCOMER (3 * MINUTE)
#define SCATTER 1000003 /* a prime above any number of stretches */

/* A node looks again within this much for each node that fails, as its own fault may outlast the others'. */
#define WAIT_PER_NODE (2 * SECOND)
#define SHORTEST_WAIT MINUTE
#define LONGEST_WAIT (30 * MINUTE)

static uint64_t roll(struct drain *drain, uint64_t limit)
{
	drain->dice = drain->dice * UINT64_C(6364136223846793005) + 1;
	return (drain->dice >> 24) % limit;
}

/* The time over which so many nodes spread their loads. That keeps the controller's share of the work constant. */
static int64_t turn_span(size_t failing, size_t nodes)
{
	return (int64_t)(failing * nodes * 5 / 2);
}

static int64_t wait_span(size_t failing, size_t nodes)
{
	int64_t span = MIN(turn_span(failing, nodes), (int64_t)failing * WAIT_PER_NODE);

	return MIN(span, LONGEST_WAIT);
}

static void set_wait(struct drain *drain, size_t failing, size_t nodes)
{
	int64_t span = wait_span(failing, nodes);
	int64_t now = own_check_now(drain);

	drain->own.memory->wait_until = span < SHORTEST_WAIT ? 0 : now + (int64_t)roll(drain, span);
}

/*
 * Nodes that have had their look hold back a newcomer only while they are newcomers too, or a lone fault under
 * another cap would wait for them. One that does not respond counts, as an overloaded controller says that of many.
 */
static bool wants_table(const struct drain *drain, const struct slurm_node *node)
{
	const struct node_note *note = &node->note;

	if (node_note_severity(note) == SEVERITY_FAIL && note->withheld != IN_SERVICE_MAINTENANCE &&
	    drain->own.stamp.checked - note->findings->since < NEWCOMER / SECOND)
		return true;
	return node->drained_by == BY_NOBODY && !node_table_is_down(node) &&
	       (note->withheld == IN_SERVICE_FIRST_FAILURE || note->withheld == IN_SERVICE_OUTAGE ||
		node_note_has(note, CODE_FLAP) ||
		(note->withheld == IN_SERVICE_MAX_DRAINED &&
		 drain->own.memory->withheld == IN_SERVICE_MAX_DRAINED));
}

static enum drain_step ask_another(struct drain *drain)
{
	const struct node_names *all = &drain->partitions->all;

	/* One from each of so many stretches of the cluster, in a scattered order, so that none is asked twice. */
	size_t stretches = all->count / NODES_FOR_A_CALL;

	if (drain->turn.asked++ == 0)
		drain->turn.stretch = roll(drain, stretches);
	drain->turn.stretch = (drain->turn.stretch + SCATTER) % stretches;
	drain->other_name = all->names[drain->turn.stretch * NODES_FOR_A_CALL + roll(drain, NODES_FOR_A_CALL)];
	return STEP_LOAD_OTHER;
}

enum drain_step outage_take_turn(struct drain *drain)
{
	struct drain_memory *memory = drain->own.memory;
	struct turn *turn = &drain->turn;

	if (own_check_now(drain) < memory->wait_until && !turn->answer)
		turn->answer = TURN_WAIT;
	if (turn->answer)
		return STEP_DONE;
	if (!drain->partitions)
		return STEP_LOAD_PARTITIONS;
	size_t nodes = drain->partitions->all.count, most = nodes / NODES_FOR_A_CALL;

	/* The prologs of one wide job all come here at once, so each shows itself before it looks for the others.
	 */
	if (most >= ENOUGH_FAILING && turn->asked == 0 && !memory->withheld) {
		drain->withheld = IN_SERVICE_FIRST_FAILURE;
		enum drain_step step = publish_note(drain);

		drain->withheld = IN_SERVICE_NONE;
		if (step)
			return step;
	}
	if (drain->last_step == STEP_LOAD_OTHER && drain->other && strcmp(drain->other->name, drain->node) != 0)
		turn->failing += wants_table(drain, drain->other);
	if (turn->failing < ENOUGH_FAILING && most >= ENOUGH_FAILING && turn->asked < most)
		return ask_another(drain);
	turn->answer = TURN_GO;
	if (turn->failing < ENOUGH_FAILING)
		return STEP_DONE;
	size_t failing = nodes / (turn->asked - 1);

	if (!memory->wait_until || (int64_t)roll(drain, turn_span(failing, nodes)) >= wait_span(failing, nodes)) {
		turn->answer = TURN_WAIT;
		set_wait(drain, failing, nodes);
	}
	return STEP_DONE;
}

/* Nodes with Publish=no do not show themselves, but a cap that is full shows that at least so many fail. */
void outage_after_look(struct drain *drain)
{
	size_t failing = 0;

	for_each_node(node, drain->table)
		failing += wants_table(drain, node);
	if (drain->withheld == IN_SERVICE_MAX_DRAINED)
		failing = MAX(failing, max_drained_limit(&drain->config->max_drained, drain->table));
	set_wait(drain, failing, drain->table->count);
}
