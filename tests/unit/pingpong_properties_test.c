/* What pairing and blame promise, held over seeded random fabrics. SEEDS in the environment takes more of them. */
#include <stdlib.h>
#include <string.h>

#include "cli/pingpong/judge.h"
#include "pingpong_fixture.h"
#include "util/array.h"

#define SEEDS 300
#define CLEARLY_SLOW 30 /* percent lost, which no noise can hide */

static unsigned seed;

/* Seeds the dice, unless all seeds have been used. */
static bool take_seed(void)
{
	dice_seed(seed + 1);
	return seed < MAX(SEEDS, text_id(getenv("SEEDS")));
}

#define expect(world, condition)                                                                                   \
	do {                                                                                                       \
		if (!(condition))                                                                                  \
			fail_msg("seed %u, %u nodes: %s\n%.600s", seed, (world)->testbed.node_count, #condition,   \
				 world_text(world));                                                               \
	} while (0)

/* Mostly small, where the corners are, and now and then the largest. */
static void build_any(struct world *world, unsigned least_nodes)
{
	if (seed % SEEDS == 0)
		world_build(world, MOST_NODES, MOST_RAILS);
	else
		world_build(world,
			    least_nodes + dice_below(dice_one_in(20)  ? 500
						     : dice_one_in(2) ? 60
								      : 12),
			    1 + dice_below(MOST_RAILS));
	if (dice_one_in(2))
		world_add_leaves(world, 2 + dice_below(31));
	world->noise = dice_below(11);
}

static enum code truth_of(const struct wire *wire)
{
	if (wire->cut)
		return CODE_UNREACHABLE;
	if (wire->switch_mtu)
		return CODE_MTU;
	return wire->lost_sending || wire->lost_receiving ? CODE_SLOW : CODE_COUNT;
}

static void spoil(struct wire *wire, unsigned kind)
{
	unsigned lost = CLEARLY_SLOW + dice_below(100 - CLEARLY_SLOW);

	*wire = (struct wire){
		.cut = kind == 0,
		.switch_mtu = kind == 1 ? 1024 : 0,
		.lost_sending = kind == 2 || kind == 3 ? lost : 0,
		.lost_receiving = kind == 2 || kind == 4 ? lost : 0,
	};
}

/* Faults lie scattered, side by side as on one switch, or where the first two rounds pair them with each other. */
static void spoil_rail(struct world *world, unsigned rail, unsigned count)
{
	unsigned nodes = world->testbed.node_count, first = dice_below(nodes);
	unsigned layout = dice_below(4), kind = dice_below(10);

	for (unsigned i = 0; i < count; i++) {
		unsigned in_ring = (first + i + (layout == 3 ? i / 2 : 0)) % nodes;
		unsigned node = layout == 0   ? dice_below(nodes)
				: layout == 1 ? (first + i) % nodes
					      : in_ring / 2 + in_ring % 2 * ((nodes + 1) / 2);

		spoil(&world->wires[node][rail], kind < 5 ? kind : dice_below(5));
	}
}

static unsigned count_bad_ports(struct world *world)
{
	unsigned count = 0;

	for (unsigned i = 0; i < world->testbed.port_count; i++)
		count += truth_of(world_wire(world, world->testbed.ports[i])) != CODE_COUNT;
	return count;
}

/* Fails if a port is blamed for what is not true of it. */
static unsigned count_blamed_ports(struct world *world)
{
	unsigned count = 0;

	for (size_t i = 0; i < world->findings.count; i++) {
		const struct job_finding *finding = &world->findings.items[i];

		expect(world, !finding->at_fault || finding->code == truth_of(world_wire(world, finding->port)));
		count += finding->at_fault;
	}
	return count;
}

static void a_healthy_fabric_passes_in_two_rounds(void **state)
{
	struct world *world = *state;

	for (seed = 0; take_seed(); seed++) {
		build_any(world, 2);
		world->quick = dice_one_in(4);
		world_run(world);
		expect(world, world->findings.count == 0);
		expect(world, world->rounds <= (world->testbed.node_count == 3 ? 3 : 2));
		for (unsigned i = 0; i < world->testbed.port_count; i++)
			expect(world, evidence_is_sound(&world->testbed, world->testbed.ports[i]));
	}
}

static void just_the_bad_ports_are_named_in_five_rounds_while_under_a_tenth_of_a_rail(void **state)
{
	struct world *world = *state;

	for (seed = 0; take_seed(); seed++) {
		build_any(world, 11);
		unsigned most = (world->testbed.node_count - 1) / 10;

		for (unsigned rail = 0; rail < world->testbed.nodes[0].port_count; rail++)
			spoil_rail(world, rail, dice_one_in(2) ? most : dice_below(most + 1));
		world_run(world);
		expect(world, world->rounds <= 5);
		expect(world, count_blamed_ports(world) == count_bad_ports(world));
		expect(world, world->findings.count == count_bad_ports(world));
		for (unsigned i = 0; i < world->testbed.port_count; i++) {
			const struct job_port *port = world->testbed.ports[i];

			expect(world, evidence_is_sound(&world->testbed, port) ==
					      (truth_of(world_wire(world, port)) == CODE_COUNT));
		}
	}
}

static void one_bad_port_is_named_among_as_few_as_three(void **state)
{
	struct world *world = *state;

	for (seed = 0; take_seed(); seed++) {
		world_build(world, 3 + dice_below(8), 1 + dice_below(MOST_RAILS));
		world->noise = dice_below(11);
		spoil_rail(world, 0, 1);
		world_run(world);
		expect(world, count_blamed_ports(world) == 1 && world->findings.count == 1);
	}
}

static void no_sound_port_is_blamed_however_many_are_bad(void **state)
{
	struct world *world = *state;

	for (seed = 0; take_seed(); seed++) {
		build_any(world, 2);
		for (unsigned rail = 0; rail < world->testbed.nodes[0].port_count; rail++)
			spoil_rail(world, rail, dice_below(world->testbed.node_count + 1));
		world_run(world);
		count_blamed_ports(world);
		for (unsigned i = 0; i < world->testbed.port_count; i++) {
			const struct job_port *port = world->testbed.ports[i];
			enum code truth = truth_of(world_wire(world, port));

			if (truth == CODE_UNREACHABLE || truth == CODE_MTU)
				expect(world, !evidence_is_sound(&world->testbed, port) &&
						      findings_worst(&world->findings) == SEVERITY_FAIL);
		}
	}
}

/* Where sysfs does not show the sharing, the slow port can be found only while most nodes set the right median. */
static void shared_buses_hide_no_bad_port_and_make_none(void **state)
{
	struct world *world = *state;

	for (seed = 0; take_seed(); seed++) {
		build_any(world, 11);
		unsigned nodes = world->testbed.node_count;
		bool shown = dice_one_in(2);

		spoil_rail(world, 0, dice_below(2));
		for (unsigned count = dice_below(shown ? 2 * nodes : nodes / 10 + 1); count > 0; count--)
			world_share_buses(world, 1 + dice_below(nodes), 2 + dice_below(3), shown);
		world_run(world);
		expect(world, count_blamed_ports(world) == count_bad_ports(world));
		expect(world, findings_worst(&world->findings) == SEVERITY_INFO || count_bad_ports(world));
	}
}

static void no_number_of_hidden_buses_has_a_sound_port_blamed(void **state)
{
	struct world *world = *state;

	for (seed = 0; take_seed(); seed++) {
		build_any(world, 2);
		unsigned nodes = world->testbed.node_count;

		for (unsigned count = dice_below(nodes + 1); count > 0; count--)
			world_share_buses(world, 1 + dice_below(nodes), 2 + dice_below(7), false);
		world_run(world);
		expect(world, findings_worst(&world->findings) == SEVERITY_INFO);
	}
}

static void two_fabrics_are_two_groups_and_nobody_is_blamed(void **state)
{
	struct world *world = *state;

	for (seed = 0; take_seed(); seed++) {
		build_any(world, 4);
		unsigned nodes = world->testbed.node_count, size = 2 + dice_below(nodes - 3),
			 first = dice_below(nodes);

		for (unsigned i = 0; i < size; i++)
			world->wires[(first + i) % nodes][0].fabric = 1;
		world_run(world);
		expect(world, count_blamed_ports(world) == 0);
		expect(world, strstr(world_text(world), " is in 2 groups, "));
	}
}

/* A partner that a port cannot reach at all says nothing of its rate or its MTU. */
static void a_bad_port_on_a_small_fabric_has_no_sound_one_blamed(void **state)
{
	struct world *world = *state;

	for (seed = 0; take_seed(); seed++) {
		build_any(world, 5);
		unsigned nodes = world->testbed.node_count, first = dice_below(nodes);
		struct wire *bad = &world->wires[first][0], *sound = &world->wires[(first + 1) % nodes][0];

		bad->fabric = sound->fabric = 1;
		if (dice_below(2))
			bad->switch_mtu = 1024;
		else
			bad->lost_sending = bad->lost_receiving = 80;
		world_run(world);
		count_blamed_ports(world);
	}
}

/* Finding the two groups takes some of the five rounds, so a few such ports are only named as in doubt. */
static void a_slow_port_is_mostly_found_on_either_of_two_fabrics(void **state)
{
	struct world *world = *state;
	unsigned found = 0;

	for (seed = 0; take_seed(); seed++) {
		build_any(world, 12);
		unsigned nodes = world->testbed.node_count, size = 6 + dice_below(nodes - 11);

		spoil(&world->wires[dice_below(nodes)][0], 2);
		for (unsigned i = 0; i < size; i++)
			world->wires[i][0].fabric = 1;
		world_run(world);
		found += count_blamed_ports(world);
	}
	assert_true(10 * found >= 9 * seed);
}

static void nobody_is_blamed_on_two_fabrics_whose_nodes_are_mixed(void **state)
{
	struct world *world = *state;

	for (seed = 0; take_seed(); seed++) {
		build_any(world, 20);
		for (unsigned i = 0; i < world->testbed.node_count; i++)
			world->wires[i][0].fabric = i < 4 ? i % 2 : dice_below(2);
		world_run(world);
		expect(world, count_blamed_ports(world) == 0);
		expect(world, findings_worst(&world->findings) == SEVERITY_FAIL);
	}
}

static bool is_alone_on_its_leaf(const struct world *world, const struct job_node *node)
{
	unsigned count = 0;

	for (unsigned i = 0; i < world->testbed.node_count; i++)
		count += strcmp(world->testbed.nodes[i].leaf, node->leaf) == 0;
	return count == 1;
}

/* Of a node that is alone on its switch, no traffic can tell the port from the uplinks. */
static void thin_links_between_switches_are_no_fault_of_a_port(void **state)
{
	struct world *world = *state;

	for (seed = 0; take_seed(); seed++) {
		build_any(world, 4);
		world_add_leaves(world, 2 + dice_below(31));
		world->uplink_loss = dice_below(90);
		world_run(world);
		for (size_t i = 0; i < world->findings.count; i++) {
			const struct job_finding *finding = &world->findings.items[i];

			if (!finding->at_fault)
				continue;
			expect(world,
			       world->uplink_loss < CLEARLY_SLOW || is_alone_on_its_leaf(world, finding->node));
			expect(world, strstr(finding->message, "or else the links from its switch"));
			expect(world,
			       !proof_judge(&world->testbed, &world->findings, finding->node, NULL).is_conclusive);
		}
	}
}

static void the_first_pairs_cross_leaf_switches(void **state)
{
	struct world *world = *state;

	for (seed = 0; take_seed(); seed++) {
		unsigned leaves = 2 + dice_below(8), nodes = leaves * 2 * (1 + dice_below(8));

		world_build(world, nodes, 2);
		for (unsigned i = 0; i < nodes; i++)
			text_format(world->testbed.nodes[i].leaf, LABEL_SIZE, "leaf%u",
				    seed % 2 ? i % leaves : i / (nodes / leaves));
		world_run(world);
		for (unsigned i = 0; i < world->testbed.port_count; i++) {
			const struct job_port *port = world->testbed.ports[i];

			expect(world, strcmp(port->node->leaf, port->trials[0].partner->node->leaf) != 0);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORLD_TEST(a_healthy_fabric_passes_in_two_rounds),
		WORLD_TEST(just_the_bad_ports_are_named_in_five_rounds_while_under_a_tenth_of_a_rail),
		WORLD_TEST(one_bad_port_is_named_among_as_few_as_three),
		WORLD_TEST(no_sound_port_is_blamed_however_many_are_bad),
		WORLD_TEST(shared_buses_hide_no_bad_port_and_make_none),
		WORLD_TEST(no_number_of_hidden_buses_has_a_sound_port_blamed),
		WORLD_TEST(two_fabrics_are_two_groups_and_nobody_is_blamed),
		WORLD_TEST(a_bad_port_on_a_small_fabric_has_no_sound_one_blamed),
		WORLD_TEST(a_slow_port_is_mostly_found_on_either_of_two_fabrics),
		WORLD_TEST(nobody_is_blamed_on_two_fabrics_whose_nodes_are_mixed),
		WORLD_TEST(thin_links_between_switches_are_no_fault_of_a_port),
		WORLD_TEST(the_first_pairs_cross_leaf_switches),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
