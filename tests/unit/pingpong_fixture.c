#include "pingpong_fixture.h"

#include <stdlib.h>
#include <string.h>

#include "cli/pingpong/blame.h"
#include "cli/pingpong/evidence.h"
#include "cli/pingpong/mismatch.h"
#include "cli/pingpong/pairing.h"
#include "cli/pingpong/rails.h"
#include "cli/pingpong/turns.h"
#include "util/macros.h"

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
	assert_int_equal(testbed_init(&world->testbed, names, nodes), 0);
	for (struct job_node *node = world->testbed.nodes; node < world->testbed.nodes + nodes; node++) {
		assert_int_equal(testbed_set_ports(node, rails), 0);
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
		world_port(world, node, i)->bus = 1 + (shown ? i / ports : i);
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

/* The percent of the full rate that its slot, and the others on its bus in this turn, take from a port. */
static unsigned lost_on_bus(struct world *world, const struct job_port *port, unsigned round)
{
	unsigned bus = world_wire(world, port)->bus, sharing = 1;

	for (const struct job_port *other = port->node->ports; other < port->node->ports + port->node->port_count;
	     other++)
		sharing += (other != port && bus && world_wire(world, other)->bus == bus &&
			    other->trials[round].turn == port->trials[round].turn);
	return 100 - (unsigned)(100 * testbed_top_mbps(port) / port->link_mbps) / sharing;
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
	trial->round_trip_ns = 3000;
	if (!world->quick)
		trial->sent_bps = FULL_BPS / 400000 * MIN(port->link_mbps, partner->link_mbps) / 10000 *
				  (100 - lost) * (100 - dice_below(world->noise + 1));
}

void world_run(struct world *world)
{
	struct testbed *testbed = &world->testbed;

	assert_int_equal(rails_assign(testbed), 0);
	for (unsigned round = 0; round < MAX_ROUNDS; round++) {
		int pairs = pairing_plan(testbed, round), ends = 0;

		world->turns += turns_assign(testbed, round);
		for (unsigned i = 0; i < testbed->port_count; i++)
			if (testbed->ports[i]->trials[round].partner) {
				try_pair(world, testbed->ports[i], round);
				ends++;
			}
		assert_int_equal(ends, 2 * pairs);
		world->rounds += pairs > 0;
	}
	assert_int_equal(evidence_weigh(testbed), 0);
	blame_judge(testbed, &world->findings);
	mismatch_judge(testbed, &world->findings);
	findings_sort(&world->findings);
	assert_false(world->findings.out_of_memory);
}

const char *world_report(const struct world *world)
{
	static char report[8192];

	report[0] = '\0';
	for (size_t i = 0; i < world->findings.count; i++) {
		const struct job_finding *finding = &world->findings.items[i];

		if (finding->severity > SEVERITY_INFO)
			text_append(report, sizeof(report), "%s %s %s %s: %s\n",
				    finding->node ? finding->node->name : "-",
				    finding->port ? finding->port->name : "-",
				    code_severity_name(finding->severity), code_table[finding->code].name,
				    finding->message);
	}
	return report;
}
