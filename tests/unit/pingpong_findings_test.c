/* What a ping-pong says of particular fabrics. */
#include <string.h>

#include "cli/pingpong/judge.h"
#include "pingpong_fixture.h"

static void assert_findings(struct world *world, const char *expected)
{
	world_run(world);
	assert_string_equal(world_text(world), expected);
}

static void set_subnet(struct job_port *port, unsigned number)
{
	port->layer = LAYER_ETHERNET;
	text_format(port->subnet, sizeof(port->subnet), "10.0.%u.0/24", number);
}

static void give_each_rail_a_subnet(struct world *world)
{
	for (unsigned node = 1; node <= world->testbed.node_count; node++)
		for (unsigned i = 0; i < world->testbed.nodes[node - 1].port_count; i++) {
			set_subnet(world_port(world, node, i), i);
			WIRE(world, node, i)->fabric = i;
		}
}

static void slow_warns_under_80_percent_and_fails_under_half(void **state)
{
	struct world *world = *state;

	world_build(world, 64, 1);
	WIRE(world, 5, 0)->lost_sending = 19;
	WIRE(world, 15, 0)->lost_sending = 21;
	WIRE(world, 25, 0)->lost_receiving = 49;
	*WIRE(world, 45, 0) = (struct wire){ .lost_sending = 51, .lost_receiving = 51 };
	assert_findings(world,
			"n45 mlx5_0:1 fail slow: 190 Gb/s, expected about 388 Gb/s like 61 other ports\n"
			"n15 mlx5_0:1 warn slow: 307 Gb/s outbound, expected about 388 Gb/s like 61 other ports\n"
			"n25 mlx5_0:1 warn slow: 198 Gb/s inbound, expected about 388 Gb/s like 61 other ports\n");
}

static void a_port_is_compared_only_with_its_like(void **state)
{
	struct world *world = *state;

	world_build(world, 8, 3);
	for (unsigned node = 1; node <= 8; node++)
		world_port(world, node, 2)->link_mbps = 100000;
	assert_findings(world, "");
}

static void of_two_nodes_the_pair_is_named_and_neither_is_blamed(void **state)
{
	struct world *world = *state;

	world_build(world, 2, 2);
	WIRE(world, 2, 1)->cut = true;
	assert_findings(world, "- - fail unreachable: n[1-2] got no message through on the rail of mlx5_1:1; there "
			       "are too few proven partners to blame a port\n");
}

static void a_broken_path_between_sound_ports_is_named(void **state)
{
	struct world *world = *state;

	world_build(world, 8, 1);
	WIRE(world, 1, 0)->blind_to = 5;
	assert_findings(world, "- - fail unreachable: no message gets through between n1 mlx5_0:1 and n5 mlx5_0:1, "
			       "though both reach others; look between the switches\n");
}

static void a_lossy_port_that_reaches_only_some_partners_is_blamed(void **state)
{
	struct world *world = *state;

	for (unsigned blind_to = 1; blind_to <= 3; blind_to++) {
		world_build(world, 4, 1);
		*WIRE(world, 4, 0) = (struct wire){ .lost_sending = 95, .blind_to = blind_to };
		world_run(world);
		assert_non_null(strstr(world_text(world), "n4 mlx5_0:1 fail slow: "));
	}
}

static void swapped_cables_are_paired_by_subnet_and_named(void **state)
{
	struct world *world = *state;

	world_build(world, 4, 2);
	give_each_rail_a_subnet(world);
	for (unsigned i = 0; i < 2; i++) {
		set_subnet(world_port(world, 1, i), !i);
		WIRE(world, 1, i)->fabric = !i;
	}
	assert_findings(
		world,
		"n1 mlx5_0:1 warn mismatch: is in subnet 10.0.1.0/24, expected 10.0.0.0/24 like n2 mlx5_0:1\n"
		"n1 mlx5_1:1 warn mismatch: is in subnet 10.0.0.0/24, expected 10.0.1.0/24 like n2 mlx5_1:1\n");
}

static void routed_roce_with_a_subnet_for_each_port_is_paired_by_order(void **state)
{
	struct world *world = *state;

	world_build(world, 6, 4);
	give_each_rail_a_subnet(world);
	for (unsigned i = 0; i < 6 * 4; i++)
		set_subnet(world_port(world, 1 + i / 4, i % 4), i);
	assert_findings(world, "");
	assert_int_equal(world->testbed.rail_count, 4);
}

static void a_node_that_lacks_a_rail_is_named_and_its_others_are_tested(void **state)
{
	struct world *world = *state;

	world_build(world, 5, 3);
	for (unsigned i = 0; i < 5 * 3; i++)
		WIRE(world, 1 + i / 3, i % 3)->fabric = i % 3;
	world->testbed.nodes[0].port_count = 2;
	*world_port(world, 1, 1) = *world_port(world, 1, 2);
	WIRE(world, 1, 1)->fabric = 2;
	assert_findings(world, "n1 - warn mismatch: has 2 ports for jobs, expected 3 like n2\n");
	assert_true(evidence_is_sound(&world->testbed, world_port(world, 1, 1)));
}

static void a_port_whose_rail_is_a_guess_is_not_blamed(void **state)
{
	struct world *world = *state;

	world_build(world, 5, 2);
	for (unsigned node = 1; node <= 5; node++)
		WIRE(world, node, 1)->fabric = 1;
	world->testbed.nodes[0].port_count = 1;
	WIRE(world, 1, 0)->fabric = 1;
	world_run(world);
	assert_has(world_text(world), "n1 mlx5_0:1 warn unreachable: ");
	for (size_t i = 0; i < world->findings.count; i++)
		assert_false(world->findings.items[i].at_fault);
}

static void each_way_in_which_nodes_disagree_is_named(void **state)
{
	struct world *world = *state;

	world_build(world, 8, 2);
	world_port(world, 1, 1)->layer = LAYER_ETHERNET;
	world_port(world, 2, 0)->link_mbps = 200000;
	world_port(world, 3, 0)->mtu = 2048;
	world_port(world, 4, 0)->pkey = 0x8003;
	world_port(world, 6, 0)->pkey = 0x7fff;
	assert_findings(
		world,
		"n1 mlx5_1:1 unknown unreadable: was not tested, as no other node has a usable port on its rail\n"
		"n1 mlx5_1:1 warn mismatch: is Ethernet, expected InfiniBand like port 2 of n2\n"
		"n2 mlx5_0:1 warn mismatch: has a link of 200 Gb/s, expected 400 Gb/s like 7 other ports\n"
		"n3 mlx5_0:1 warn mismatch: has an MTU of 2048, expected 4096 like 7 other ports\n"
		"n4 mlx5_0:1 warn mismatch: is in partition 0x0003, expected 0x7fff like 7 other ports\n");
}

static void partners_with_a_small_mtu_do_not_hide_a_switch_with_one(void **state)
{
	struct world *world = *state;

	world_build(world, 8, 1);
	world_port(world, 5, 0)->mtu = world_port(world, 6, 0)->mtu = 1024;
	WIRE(world, 2, 0)->switch_mtu = 1024;
	world_run(world);
	assert_has(world_text(world), "n2 mlx5_0:1 fail mtu: ");
}

static void ports_that_share_a_pcie_link_send_one_at_a_time_and_are_not_slow(void **state)
{
	struct world *world = *state;

	world_build(world, 8, 4);
	world_share_buses(world, 3, 2, true);
	assert_findings(world, "");
	assert_int_equal(world->rounds, 2);
	assert_int_equal(world->waves, 4);
}

static void ports_that_share_what_sysfs_does_not_show_pass_alone(void **state)
{
	struct world *world = *state;

	world_build(world, 8, 8);
	world_share_buses(world, 3, 8, false);
	assert_findings(world, "");
	assert_int_equal(world->rounds, 3);
}

static void a_port_at_half_the_rate_is_found_among_two_port_cards(void **state)
{
	struct world *world = *state;

	world_build(world, 8, 2);
	for (unsigned node = 1; node <= 8; node++)
		world_share_buses(world, node, 2, true);
	WIRE(world, 6, 1)->lost_sending = WIRE(world, 6, 1)->lost_receiving = 51;
	assert_findings(world, "n6 mlx5_1:1 fail slow: 190 Gb/s, expected about 388 Gb/s like 15 other ports\n");
}

static void a_card_in_a_slower_slot_is_compared_with_its_like(void **state)
{
	struct world *world = *state;

	world_build(world, 16, 1);
	for (unsigned node = 1; node <= 16; node++)
		world_port(world, node, 0)->bus.mbps = node <= 4 ? 128000 : 512000;
	assert_findings(world, "");
}

static void a_rack_that_is_slow_throughout_fails_only_by_a_floor_and_nobody_is_blamed(void **state)
{
	struct world *world = *state;

	for (int64_t floor = 0; floor <= 300; floor += 300) {
		world_build(world, 8, 1);
		world->testbed.min_bps = floor * 1000000000;
		for (unsigned node = 1; node <= 8; node++)
			WIRE(world, node, 0)->lost_sending = 40;
		assert_findings(
			world,
			!floor ? ""
			       : "- - fail slow: n[1-8] did 233 Gb/s at best on the rail of mlx5_0:1, expected at "
				 "least 300 Gb/s; there are too few proven partners to blame a port\n");
	}
}

static void a_port_under_the_floor_fails(void **state)
{
	struct world *world = *state;

	world_build(world, 8, 1);
	world->testbed.min_bps = INT64_C(350000000000);
	WIRE(world, 2, 0)->lost_sending = 18;
	assert_findings(
		world, "n2 mlx5_0:1 fail slow: 318 Gb/s outbound, expected at least 350 Gb/s like 7 other ports\n");
}

static void a_port_that_has_no_partner_is_unknown(void **state)
{
	struct world *world = *state;

	world_build(world, 4, 2);
	for (unsigned node = 2; node <= 4; node++)
		world->testbed.nodes[node - 1].port_count = 1;
	world_run(world);
	assert_has(world_text(world), "n1 mlx5_1:1 unknown unreadable: was not tested");
	assert_false(evidence_is_sound(&world->testbed, world_port(world, 1, 1)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORLD_TEST(slow_warns_under_80_percent_and_fails_under_half),
		WORLD_TEST(a_port_is_compared_only_with_its_like),
		WORLD_TEST(of_two_nodes_the_pair_is_named_and_neither_is_blamed),
		WORLD_TEST(a_broken_path_between_sound_ports_is_named),
		WORLD_TEST(a_lossy_port_that_reaches_only_some_partners_is_blamed),
		WORLD_TEST(swapped_cables_are_paired_by_subnet_and_named),
		WORLD_TEST(routed_roce_with_a_subnet_for_each_port_is_paired_by_order),
		WORLD_TEST(a_node_that_lacks_a_rail_is_named_and_its_others_are_tested),
		WORLD_TEST(a_port_whose_rail_is_a_guess_is_not_blamed),
		WORLD_TEST(each_way_in_which_nodes_disagree_is_named),
		WORLD_TEST(partners_with_a_small_mtu_do_not_hide_a_switch_with_one),
		WORLD_TEST(ports_that_share_a_pcie_link_send_one_at_a_time_and_are_not_slow),
		WORLD_TEST(ports_that_share_what_sysfs_does_not_show_pass_alone),
		WORLD_TEST(a_port_at_half_the_rate_is_found_among_two_port_cards),
		WORLD_TEST(a_card_in_a_slower_slot_is_compared_with_its_like),
		WORLD_TEST(a_rack_that_is_slow_throughout_fails_only_by_a_floor_and_nobody_is_blamed),
		WORLD_TEST(a_port_under_the_floor_fails),
		WORLD_TEST(a_port_that_has_no_partner_is_unknown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
