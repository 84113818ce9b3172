/* An imaginary fabric, on which the real pairing and blame run without any traffic. */
#pragma once

#include "cli/pingpong/judge.h"
#include "fixture.h"

#define MOST_NODES 4096
#define MOST_RAILS 8
#define FULL_BPS INT64_C(388000000000)

/* The truth about a port. All zero is a sound one. */
struct wire {
	bool cut;
	unsigned switch_mtu;		       /* 0 for any */
	unsigned lost_sending, lost_receiving; /* percent of its rate */
	unsigned fabric;		       /* ports reach only those with the same */
	unsigned bus;	       /* a node's ports with the same one, but for 0, have the full rate between them */
	unsigned sound_rounds; /* in which it is not yet cut, and loses nothing */
	unsigned blind_to;     /* one more than the index of a node that it cannot reach */
	unsigned leaf;	       /* the switch that it is on, whatever Slurm knows */
};

struct world {
	struct testbed testbed;
	struct findings findings;
	unsigned rounds, waves;
	bool quick;
	unsigned noise;	      /* percent that any rate may fall short */
	unsigned uplink_loss; /* percent of the rate between leaf switches */
	unsigned uplinks;     /* of each leaf switch, with a fixed route to each port; 0 if no flows share one */
	unsigned other_flows; /* the most that other jobs have on one uplink in a round */
	uint32_t routes;      /* picks the routes and the other jobs' flows */
	struct wire wires[MOST_NODES][MOST_RAILS];
};

#define WORLD_TEST(function) cmocka_unit_test_setup_teardown(function, world_setup, world_teardown)
int world_setup(void **state);
int world_teardown(void **state);

/* Starts afresh with sound nodes n1, n2, ..., whose ports mlx5_0:1, ... all have InfiniBand's default prefix. */
void world_build(struct world *world, unsigned nodes, unsigned rails);

/* Puts that many nodes on each leaf switch, in their order. */
void world_add_leaves(struct world *world, unsigned size);

/* Gives a node cards of that many ports on one PCIe link, which its sysfs shows or not. */
void world_share_buses(struct world *world, unsigned node, unsigned ports, bool shown);

/* Nodes count from 1, as in their names. */
struct job_port *world_port(struct world *world, unsigned node, unsigned index);
struct wire *world_wire(struct world *world, const struct job_port *port);
#define WIRE(world, node, index) world_wire(world, world_port(world, node, index))

/* Runs all rounds, and judges. */
void world_run(struct world *world);

/*
 * The findings above notes, a line for each: "n2 mlx5_0:1 fail unreachable: ...". It is good until the next call.
 */
const char *world_text(const struct world *world);
