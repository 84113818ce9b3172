/*
 * Each rail is planned by itself.
 *
 *   Rounds 1, 2  A ring, in which neighbours are far apart in the fabric. If it is whole, every port has passed
 *                and all are connected, and that is the end.
 *   Round 3      Suspects meet each other, since they may be sound and on a fabric of their own.
 *   Rounds 4, 5  Suspects meet witnesses, the nearest first, which takes the links between switches out of the
 *                question.
 *
 * With a node on trial, round 3 belongs to the ring. Its partners meet each other in it, to show what rate to
 * expect.
 *
 * From round 3, ports that are left over join up the pieces of the ring, and try a path again that failed between
 * two proven ports. A proven port that was slow at its last try meets a neighbour, as other flows may have shared
 * that path.
 */
#include "cli/pingpong/judge.h"

#include "cli/common/allocated.h"

#define TRIES_TO_JOIN 3 /* the ring itself crosses twice between two fabrics */
#define PATH_TRIES 2

/* The ports of one group that are still free, and its failures with the group that is being joined. */
struct piece {
	struct job_port *free;
	unsigned failures;
	bool listed;
};

struct plan {
	const struct testbed *testbed;
	const struct rail *rail;
	unsigned round;
	unsigned pairs;

	unsigned count;		  /* of the rail's usable ports */
	struct job_port **usable; /* in the rail's order */
	struct job_port **lineup; /* the same, with those side by side that seem to share a fabric */
	struct job_port **groups;

	/* By a port's place on the rail. */
	struct job_port **next_in_group;
	struct piece *pieces;
	bool *far_side;
};

static bool is_free(const struct plan *plan, const struct job_port *port)
{
	return testbed_is_usable(port) && !port->trials[plan->round].partner;
}

static bool is_free_suspect(const struct plan *plan, const struct job_port *port)
{
	return is_free(plan, port) && port->summary.doubt != DOUBT_NONE;
}

static void pair(struct plan *plan, struct job_port *one, struct job_port *other, bool in_ring)
{
	struct trial trial = { .outcome = OUTCOME_PASSED, .in_ring = in_ring, .sent_bps = -1 };

	one->trials[plan->round] = other->trials[plan->round] = trial;
	one->trials[plan->round].partner = other;
	other->trials[plan->round].partner = one;
	plan->pairs++;
}

/* The ring alternates between the two halves of the rail, and so crosses leaf switches wherever it can. */
static struct job_port *ring_port(const struct plan *plan, unsigned i)
{
	i %= plan->count;
	return plan->usable[i / 2 + i % 2 * ((plan->count + 1) / 2)];
}

/* An odd ring stays open. One of three is closed in a further round, or one bad port would spoil all its pairs. */
static void pair_ring(struct plan *plan)
{
	for (unsigned i = plan->round; i < plan->count; i += 2) {
		struct job_port *one = ring_port(plan, i), *other = ring_port(plan, i + 1);

		if (is_free(plan, other) && !evidence_meetings(one, other, NULL))
			pair(plan, one, other, true);
	}
}

static bool is_free_for_a_rate(const struct plan *plan, const struct job_port *port)
{
	return is_free(plan, port) && (port->summary.doubt == DOUBT_NONE || port->summary.doubt == DOUBT_RATE);
}

/* Pairs ports that have not met, across the ring. */
static void pair_across(struct plan *plan, bool on_trial_too)
{
	for (unsigned i = 0; i < plan->count; i++)
		for (unsigned k = i + 1; k < plan->count && is_free_for_a_rate(plan, plan->usable[i]); k++) {
			struct job_port *one = plan->usable[i], *other = plan->usable[k];

			if (is_free_for_a_rate(plan, other) && !evidence_meetings(one, other, NULL) &&
			    (on_trial_too || !(one->node->on_trial || other->node->on_trial)))
				pair(plan, one, other, true);
		}
}

/* With two fabrics, each break in the ring crosses from one to the other. Otherwise the order does no harm. */
static void line_up(struct plan *plan)
{
	bool far_side = false;
	unsigned count = 0, passes;

	for (unsigned i = 0; i < plan->count; i++) {
		plan->far_side[ring_port(plan, i)->place] = far_side;
		far_side ^= evidence_meetings(ring_port(plan, i), ring_port(plan, i + 1), &passes) && !passes;
	}
	for (int side = 0; side < 2; side++)
		for (unsigned i = 0; i < plan->count; i++)
			if (plan->far_side[plan->usable[i]->place] == side)
				plan->lineup[count++] = plan->usable[i];
}

static void pair_suspects(struct plan *plan)
{
	for (unsigned i = 0; i < plan->count; i++) {
		struct job_port *port = plan->lineup[i];

		if (port->summary.doubt == DOUBT_RATE && evidence_convicts(plan->testbed, port))
			continue;
		for (unsigned k = i + 1; k < plan->count && is_free_suspect(plan, port); k++) {
			struct job_port *other = plan->lineup[k];

			if (is_free(plan, other) && other->summary.doubt == port->summary.doubt &&
			    !evidence_meetings(port, other, NULL))
				pair(plan, port, other, false);
		}
	}
}

/* A witness who has met the suspect adds only another try at its rate. */
static bool would_tell(const struct plan *plan, const struct job_port *witness, const struct job_port *suspect,
		       bool again)
{
	if (!is_free(plan, witness) || !evidence_can_witness(witness, suspect))
		return false;
	if (suspect->summary.doubt == DOUBT_NONE)
		return witness->summary.group == suspect->summary.group &&
		       witness != suspect->trials[plan->round - 1].partner;
	if (suspect->summary.doubt == DOUBT_RATE)
		return (again || !evidence_meetings(suspect, witness, NULL)) &&
		       (!plan->rail->split || witness->summary.group == suspect->summary.group);
	return !evidence_meetings(suspect, witness, NULL) &&
	       (again || !plan->rail->split || !evidence_tried_group(suspect, witness->summary.group));
}

static struct job_port *nearest_witness(const struct plan *plan, const struct job_port *suspect, bool again)
{
	struct job_port **ports = plan->rail->ports, *afar = NULL;
	unsigned place = suspect->place, count = plan->rail->count;

	for (unsigned distance = 1; distance < count; distance++) {
		struct job_port *sides[] = { distance <= place ? ports[place - distance] : NULL,
					     place + distance < count ? ports[place + distance] : NULL };
		bool on_leaf = false;

		for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
			bool near = sides[i] && testbed_share_leaf(sides[i], suspect);

			if (sides[i] && (near || !afar) && would_tell(plan, sides[i], suspect, again)) {
				if (near)
					return sides[i];
				afar = sides[i];
			}
			on_leaf |= near;
		}
		if (afar && !on_leaf)
			break;
	}
	return afar;
}

static void pair_witnesses(struct plan *plan)
{
	for (unsigned i = 0; plan->rail->group_count && i < plan->count; i++) {
		struct job_port *suspect = plan->usable[i];

		if (!is_free_suspect(plan, suspect) || evidence_convicts(plan->testbed, suspect))
			continue;
		struct job_port *witness = nearest_witness(plan, suspect, false);

		if (witness || (witness = nearest_witness(plan, suspect, true)))
			pair(plan, suspect, witness, false);
	}
}

static struct piece *piece_of(const struct plan *plan, const struct job_port *port)
{
	return &plan->pieces[port->summary.group->place];
}

static struct job_port *free_member(const struct plan *plan, const struct job_port *group)
{
	struct piece *piece = piece_of(plan, group);

	while (piece->free && !is_free(plan, piece->free))
		piece->free = plan->next_in_group[piece->free->place];
	return piece->free;
}

/* Adds a group's failed pairs to the count of each group that they were with, or takes them off again. */
static void count_failures(const struct plan *plan, const struct job_port *first, int sign)
{
	for (const struct job_port *port = first; port; port = plan->next_in_group[port->place])
		for_each_in(trial, port->trials, plan->round)
			if (trial->partner && trial->outcome != OUTCOME_PASSED)
				piece_of(plan, trial->partner)->failures += sign;
}

/* Pairs a group with the nearest before it, for choice one that it has never failed with. */
static void join_group(struct plan *plan, unsigned index)
{
	struct job_port *own = free_member(plan, plan->groups[index]);

	for (unsigned failures = 0; own && failures < TRIES_TO_JOIN; failures++)
		for (unsigned i = index; i-- > 0;) {
			struct job_port *other = free_member(plan, plan->groups[i]);

			if (!other || piece_of(plan, other)->failures != failures)
				continue;
			while (other && (!is_free(plan, other) || evidence_meetings(own, other, NULL)))
				other = plan->next_in_group[other->place];
			pair(plan, own, other ? other : free_member(plan, plan->groups[i]), false);
			return;
		}
}

static void join_groups(struct plan *plan)
{
	unsigned count = 0;

	for (unsigned i = 0; i < plan->rail->count; i++)
		plan->pieces[i] = (struct piece){ 0 };
	for (unsigned i = plan->count; i-- > 0;) {
		struct piece *piece = piece_of(plan, plan->lineup[i]);

		plan->next_in_group[plan->lineup[i]->place] = piece->free;
		piece->free = plan->lineup[i];
	}
	for (unsigned i = 0; i < plan->count; i++) {
		struct job_port *first = plan->lineup[i];

		if (!evidence_in_group(first) || piece_of(plan, first)->listed)
			continue;
		piece_of(plan, first)->listed = true;
		plan->groups[count] = first;
		count_failures(plan, first, 1);
		join_group(plan, count++);
		count_failures(plan, first, -1);
	}
}

/* A path that failed between ports that are connected through others, or a pair that has no other partner. */
static bool deserves_repeat(const struct plan *plan, const struct job_port *port, const struct job_port *partner)
{
	unsigned passes, meetings = evidence_meetings(port, partner, &passes);

	if (port->summary.doubt == DOUBT_RATE && partner->summary.doubt == DOUBT_RATE)
		return port->summary.trial_count < RATE_TRIES;
	return !passes && meetings < PATH_TRIES &&
	       (plan->count == 2 || port->summary.group == partner->summary.group);
}

static void repeat_failures(struct plan *plan)
{
	for (unsigned i = 0; i < plan->count; i++)
		for (unsigned round = 0; round < plan->round; round++) {
			struct job_port *port = plan->usable[i], *partner = port->trials[round].partner;

			if (evidence_failed(port, round) && is_free(plan, port) && is_free(plan, partner) &&
			    deserves_repeat(plan, port, partner))
				pair(plan, port, partner, false);
		}
}

static void retest_nearby(struct plan *plan)
{
	for (unsigned i = 0; i < plan->count; i++) {
		struct job_port *port = plan->usable[i], *neighbour;

		if (is_free(plan, port) && evidence_wants_retest(plan->testbed, port) &&
		    (neighbour = nearest_witness(plan, port, true)))
			pair(plan, port, neighbour, false);
	}
}

static unsigned ring_rounds(unsigned ports)
{
	return ports == 3 ? RING_ROUNDS + 1 : ports > 3 ? RING_ROUNDS : 1;
}

unsigned pairing_ring_rounds(const struct testbed *testbed)
{
	unsigned nodes = 0;
	bool any_on_trial = false;

	for_each_in(node, testbed->nodes, testbed->node_count) {
		nodes += node->port_count && node->trouble.severity == SEVERITY_OFF;
		any_on_trial |= node->on_trial;
	}
	return ring_rounds(nodes) + (nodes > 3 && any_on_trial);
}

static void plan_rail(struct plan *plan)
{
	unsigned pairs = plan->pairs;
	unsigned on_trial = 0;

	plan->count = 0;
	for (unsigned i = 0; i < plan->rail->count; i++)
		if (testbed_is_usable(plan->rail->ports[i]))
			plan->usable[plan->count++] = plan->rail->ports[i];
	if (plan->count < 2)
		return;
	if (plan->round < MAX(RING_ROUNDS, ring_rounds(plan->count))) {
		pair_ring(plan);
		return;
	}
	for (unsigned i = 0; i < plan->count; i++)
		on_trial += plan->usable[i]->node->on_trial;
	line_up(plan);
	if (plan->round == RING_ROUNDS && on_trial) {
		pair_across(plan, false);
		pair_across(plan, true);
	}
	if (plan->round == RING_ROUNDS)
		pair_suspects(plan);

	/* An odd suspect waits a round, as those who have just met may turn out to be its nearest witnesses. */
	if (plan->pairs == pairs)
		pair_witnesses(plan);
	pair_suspects(plan);
	join_groups(plan);
	repeat_failures(plan);
	retest_nearby(plan);

	/* Three partners make one pair in a round, and a slow one could have been in each so far. */
	if (on_trial && plan->count - on_trial == 3)
		pair_across(plan, false);
}

unsigned pairing_plan(struct testbed *testbed, unsigned round)
{
	size_t room = testbed->node_count + 1;
	struct job_port **lists = allocated(calloc(4 * room, sizeof(struct job_port *)));
	struct plan plan = {
		.testbed = testbed,
		.round = round,
		.usable = lists,
		.lineup = lists + room,
		.groups = lists + 2 * room,
		.next_in_group = lists + 3 * room,
		.pieces = allocated(calloc(room, sizeof(*plan.pieces))),
		.far_side = allocated(calloc(room, sizeof(*plan.far_side))),
	};

	evidence_weigh(testbed);
	for (plan.rail = testbed->rails; plan.rail < testbed->rails + testbed->rail_count; plan.rail++)
		plan_rail(&plan);
	free(lists);
	free(plan.pieces);
	free(plan.far_side);
	return plan.pairs;
}

static bool is_taken(const struct job_port *port, unsigned round, unsigned wave)
{
	for_each_in(other, port->node->ports, port->node->port_count)
		if (other->trials[round].wave == wave &&
		    (!port->trials[round].in_ring || !other->trials[round].in_ring ||
		     (port->bus.id && other->bus.id == port->bus.id)))
			return true;
	return false;
}

unsigned pairing_plan_waves(struct testbed *testbed, unsigned round)
{
	unsigned last = 0;

	for (unsigned i = 0; i < testbed->port_count; i++) {
		struct job_port *port = testbed->ports[i];
		struct trial *trial = &port->trials[round];
		unsigned wave = 1;

		if (!trial->partner || trial->wave)
			continue;
		while (is_taken(port, round, wave) || is_taken(trial->partner, round, wave))
			wave++;
		trial->wave = trial->partner->trials[round].wave = wave;
		last = MAX(last, wave);
	}
	return last;
}
