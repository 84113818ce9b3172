#include "pingpong_fixture.h"

#include <stdlib.h>
#include <string.h>

#include "cli/pingpong/judge.h"
#include "util/array.h"

int world_setup(void **state)
{
	*state = calloc(1, sizeof(struct world));
	return *state ? 0 : -1;
}

static void clear(struct world *world)
{
	memset(world->wires, 0, world->testbed.node_count * sizeof(world->wires[0]));
	findings_free(&world->findings);
	testbed_free(&world->testbed);
	memset(world, 0, offsetof(struct world, wires));
}

int world_teardown(void **state)
{
	clear(*state);
	free(*state);
	return 0;
}

void world_build(struct world *world, unsigned nodes, unsigned rails)
{
	static char texts[MOST_NODES][8];
	static const char *names[MOST_NODES];

	clear(world);
	for (unsigned i = 0; i < nodes; i++) {
		text_format(texts[i], sizeof(texts[i]), "n%u", i + 1);
		names[i] = texts[i];
	}
	testbed_init(&world->testbed, names, nodes);
	for (struct job_node *node = world->testbed.nodes; node < world->testbed.nodes + nodes; node++) {
		testbed_set_ports(node, rails);
		for (unsigned i = 0; i < rails; i++) {
			node->ports[i] = (struct job_port){
				.node = node,
				.layer = LAYER_INFINIBAND,
				.link_mbps = 400000,
				.model = CONNECTX_7,
				.mtu = 4096,
				.pkey = 0xffff,
				.subnet = "fe80:0000:0000:0000",
			};
			text_format(node->ports[i].name, NAME_SIZE, "mlx5_%u:1", i);
		}
	}
}

void world_add_leaves(struct world *world, unsigned size)
{
	for (unsigned i = 0; i < world->testbed.node_count; i++)
		text_format(world->testbed.nodes[i].leaf, LABEL_SIZE, "leaf%u", i / size);
}

void world_share_buses(struct world *world, unsigned node, unsigned ports, bool shown)
{
	for (unsigned i = 0; i < world->testbed.nodes[node - 1].port_count; i++) {
		WIRE(world, node, i)->bus = 1 + i / ports;
		world_port(world, node, i)->bus.id = 1 + (shown ? i / ports : i);
	}
}

struct job_port *world_port(struct world *world, unsigned node, unsigned index)
{
	return &world->testbed.nodes[node - 1].ports[index];
}

struct wire *world_wire(struct world *world, const struct job_port *port)
{
	return &world->wires[port->node - world->testbed.nodes][port - port->node->ports];
}

static const struct wire *wire_in(struct world *world, const struct job_port *port, unsigned round)
{
	static const struct wire sound;

	return round < world_wire(world, port)->sound_rounds ? &sound : world_wire(world, port);
}

static enum outcome try_one_end(struct world *world, const struct job_port *port, const struct job_port *partner,
				unsigned round)
{
	const struct wire *wire = wire_in(world, port, round);

	if (wire->cut || wire->fabric != world_wire(world, partner)->fabric ||
	    wire->blind_to == partner->node - world->testbed.nodes + 1)
		return OUTCOME_UNREACHABLE;
	return wire->switch_mtu && wire->switch_mtu < MIN(port->mtu, partner->mtu) ? OUTCOME_MTU : OUTCOME_PASSED;
}

/* The percent of the full rate that its slot, and the others on its bus in this wave, take from a port. */
static unsigned lost_on_bus(struct world *world, const struct job_port *port, unsigned round)
{
	unsigned bus = world_wire(world, port)->bus, sharing = 1;

	for (const struct job_port *other = port->node->ports; other < port->node->ports + port->node->port_count;
	     other++)
		sharing += (other != port && bus && world_wire(world, other)->bus == bus &&
			    other->trials[round].wave == port->trials[round].wave);
	return 100 - (unsigned)(100 * testbed_top_mbps(port) / port->link_mbps) / sharing;
}

static unsigned pick(const struct world *world, unsigned one, unsigned other, unsigned below)
{
	return (text_hash(HASH_START, (unsigned[]){ one, other, world->routes }, 3 * sizeof(unsigned)) >> 8) %
	       below;
}

/* The link by which a port's stream leaves its leaf switch, or comes down to its partner's. */
static unsigned uplink_of(struct world *world, const struct job_port *port, unsigned round, bool down)
{
	const struct job_port *partner = port->trials[round].partner;
	unsigned leaf = world_wire(world, down ? partner : port)->leaf;

	return 2 * (leaf * world->uplinks + pick(world, leaf, partner->place, world->uplinks)) + down;
}

static bool crosses_leaves(struct world *world, const struct job_port *port, unsigned round)
{
	const struct job_port *partner = port->trials[round].partner;

	return partner && world_wire(world, port)->leaf != world_wire(world, partner)->leaf;
}

/* The percent of the full rate that goes to the test's other streams, and to other jobs, on the busier link. */
static unsigned lost_on_uplinks(struct world *world, const struct job_port *port, unsigned round)
{
	const struct rail *rail = &world->testbed.rails[port->rail];
	const struct trial *trial = &port->trials[round];
	unsigned most = 1;

	for (int down = 0; world->uplinks && crosses_leaves(world, port, round) && down < 2; down++) {
		unsigned link = uplink_of(world, port, round, down),
			 flows = pick(world, link, ~round, world->other_flows + 1);

		for (unsigned i = 0; i < rail->count; i++) {
			const struct job_port *other = rail->ports[i];

			flows += crosses_leaves(world, other, round) && other->trials[round].wave == trial->wave &&
				 (other->node > other->trials[round].partner->node) ==
					 (port->node > trial->partner->node) &&
				 uplink_of(world, other, round, down) == link;
		}
		most = MAX(most, flows);
	}
	return 100 - 100 / most;
}

static void try_pair(struct world *world, struct job_port *port, unsigned round)
{
	struct trial *trial = &port->trials[round];
	const struct job_port *partner = trial->partner;
	unsigned lost =
		MAX(wire_in(world, port, round)->lost_sending, wire_in(world, partner, round)->lost_receiving);

	assert_ptr_equal(partner->trials[round].partner, port);
	assert_ptr_not_equal(partner->node, port->node);
	assert_int_equal(partner->rail, port->rail);
	trial->outcome = MIN(try_one_end(world, port, partner, round), try_one_end(world, partner, port, round));
	if (trial->outcome != OUTCOME_PASSED)
		return;
	if (strcmp(port->node->leaf, partner->node->leaf) != 0)
		lost = MAX(lost, world->uplink_loss);
	lost = MAX(lost, MAX(lost_on_bus(world, port, round), lost_on_bus(world, partner, round)));
	lost = MAX(lost, lost_on_uplinks(world, port, round));
	trial->round_trip_ns = 3000;
	if (!world->quick)
		trial->sent_bps = FULL_BPS / 400000 * MIN(port->link_mbps, partner->link_mbps) / 10000 *
				  (100 - lost) * (100 - dice_below(world->noise + 1));
}

void world_run(struct world *world)
{
	struct testbed *testbed = &world->testbed;

	rails_assign(testbed);
	for (unsigned round = 0; round < MAX_ROUNDS; round++) {
		unsigned pairs = pairing_plan(testbed, round), ends = 0;

		world->waves += pairing_plan_waves(testbed, round);
		for (unsigned i = 0; i < testbed->port_count; i++)
			if (testbed->ports[i]->trials[round].partner) {
				try_pair(world, testbed->ports[i], round);
				ends++;
			}
		assert_int_equal(ends, 2 * pairs);
		world->rounds += pairs > 0;
	}
	evidence_weigh(testbed);
	blame_judge(testbed, &world->findings);
	mismatch_judge(testbed, &world->findings);
	findings_sort(&world->findings);
}

const char *world_text(const struct world *world)
{
	static char text[8192];

	text[0] = '\0';
	for (size_t i = 0; i < world->findings.count; i++) {
		const struct job_finding *finding = &world->findings.items[i];

		if (finding->severity > SEVERITY_INFO)
			text_append(
				text, sizeof(text), "%s %s %s %s: %s\n", finding->node ? finding->node->name : "-",
				finding->port ? finding->port->name : "-", code_severity_names[finding->severity],
				code_table[finding->code].name, finding->message);
	}
	return text;
}
