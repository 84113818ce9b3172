/*
 * How nodes take turns to load the node table, whose cost grows with the cluster, when many must count at once.
 *
 * Before it loads the table, a node asks the controller about a random sample of other nodes, which costs about as
 * much as one table. If fewer than two of those want the table too, it goes ahead. So a lone fault never waits, and
 * at worst a few hundred nodes go ahead, whatever the cluster's size. Otherwise it estimates from the sample how
 * many nodes fail, and waits a random time that grows with that number.
 */
#include "drain/drain.h"

#include "drain/max_drained.h"

/* Loading the table costs the controller one single-node call for each so many nodes in it. */
#define NODES_FOR_A_CALL 128
#define ENOUGH_FAILING 2 /* in the sample, to show an outage */
#define JUST_NOW (3 * MINUTE)
#define SCATTER 1000003 /* a prime above any number of groups, so that strides of it visit each group once */

/* The wait is bounded, because a node with a fault of its own must still be drained soon after an outage. */
#define WAIT_PER_NODE (2 * SECOND) /* that fails */
#define SHORTEST_WAIT MINUTE
#define LONGEST_WAIT (30 * MINUTE)

static uint64_t roll(struct drain *drain, uint64_t limit)
{
	drain->dice = drain->dice * UINT64_C(6364136223846793005) + 1;
	return (drain->dice >> 24) % limit;
}

/* The time that all failing nodes need to load the table once, if each load gets 2.5 ms for each node in it. */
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

/* Whether the node began to fail within about one health check. */
static bool has_just_failed(const struct drain *drain, const struct node_note *note)
{
	return node_note_severity(note) == SEVERITY_FAIL && note->why_in_service != IN_SERVICE_MAINTENANCE &&
	       drain->own.stamp.checked - note->findings->since < JUST_NOW / SECOND;
}

/* Whether another node is likely to load the table about now. Only a drained node waits for one long drained. */
static bool wants_table(const struct drain *drain, const struct slurm_node *node)
{
	const struct drain_memory *memory = drain->own.memory;
	const struct node_note *note = &node->note;

	/* Drained nodes all load it at once when their fabric is back, or when MaxDrained has been lowered. */
	if (drain->self->drained_by == BY_US && node->drained_by == BY_US &&
	    (node->ours.has_lost_fabric || memory->must_recount))
		return true;

	/* By default a node that has lost its fabric is drained without the table. */
	if (note->is_cut_off && drain->config->max_drained.is_default)
		return false;
	if (has_just_failed(drain, note))
		return true;

	/* A node that is "not responding" is not passed over, as an overloaded controller says that of many. */
	if ((node->drained_by && !drain->self->drained_by) || node_table_is_down(node))
		return false;
	if (note->why_in_service == IN_SERVICE_FIRST_FAILURE || note->why_in_service == IN_SERVICE_OUTAGE)
		return true;

	/* `flap` needs the table, to compare losses. But a node that fails does not wait for those that warn. */
	if (node_note_severity_of(note, CODE_FLAP) >= (drain_node_fails(drain) ? SEVERITY_FAIL : SEVERITY_WARN))
		return true;

	/* Nodes past the cap wait only for each other, as a new fault may come under another MaxDrained line. */
	return note->why_in_service == IN_SERVICE_MAX_DRAINED && memory->why_in_service == IN_SERVICE_MAX_DRAINED;
}

static enum drain_request ask_another(struct drain *drain)
{
	const struct node_names *all = &drain->partitions->all;

	/* The cluster is cut into groups, and one node of each is asked, so that none is asked twice. */
	size_t groups = all->count / NODES_FOR_A_CALL;

	if (drain->turn.asked++ == 0)
		drain->turn.group = roll(drain, groups);
	drain->turn.group = (drain->turn.group + SCATTER) % groups;
	drain->other_name = all->names[drain->turn.group * NODES_FOR_A_CALL + roll(drain, NODES_FOR_A_CALL)];
	return DO_LOAD_OTHER;
}

enum drain_request outage_take_turn(struct drain *drain)
{
	struct drain_memory *memory = drain->own.memory;
	struct turn *turn = &drain->turn;

	if (own_check_now(drain) < memory->wait_until && !turn->answer)
		turn->answer = TURN_WAIT;
	if (turn->answer)
		return DO_NOTHING;
	if (!drain->partitions)
		return DO_LOAD_PARTITIONS;
	size_t nodes = drain->partitions->all.count, most = nodes / NODES_FOR_A_CALL;

	/* The prologs of a wide job all sample at once, and would see no failure unless each published first. */
	if (most >= ENOUGH_FAILING && turn->asked == 0 && !memory->why_in_service) {
		drain->why_in_service = IN_SERVICE_FIRST_FAILURE;
		enum drain_request request = publish_note(drain);

		drain->why_in_service = IN_SERVICE_NONE;
		if (request)
			return request;
	}
	if (drain->last_request == DO_LOAD_OTHER && drain->other && strcmp(drain->other->name, drain->node) != 0)
		turn->failing += wants_table(drain, drain->other);
	if (turn->failing < ENOUGH_FAILING && most >= ENOUGH_FAILING && turn->asked < most)
		return ask_another(drain);
	turn->answer = TURN_GO;
	if (turn->failing < ENOUGH_FAILING)
		return DO_NOTHING;
	size_t failing = nodes / (turn->asked - 1);

	/*
	 * In an outage each node waits at least once. If the wait is bounded to, say, a tenth of the time that all
	 * the loads need, then only one node in ten goes ahead after it, and the others wait again.
	 */
	if (!memory->wait_until || (int64_t)roll(drain, turn_span(failing, nodes)) >= wait_span(failing, nodes)) {
		turn->answer = TURN_WAIT;
		set_wait(drain, failing, nodes);
	}
	return DO_NOTHING;
}

void outage_after_look(struct drain *drain)
{
	size_t failing = 0;

	for_each_node(node, drain->table)
		failing += wants_table(drain, node);

	/* With Publish=no the notes show no failures, but a full cap proves that at least so many nodes fail. */
	if (drain->why_in_service == IN_SERVICE_MAX_DRAINED)
		failing = MAX(failing, max_drained_limit(&drain->config->max_drained, drain->table));
	set_wait(drain, failing, drain->table->count);
}
