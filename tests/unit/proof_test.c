/* What a test with traffic proves of a node. */
#include <stdlib.h>
#include <string.h>

#include "cli/pingpong/judge.h"
#include "cli/pingpong/task.h"
#include "drain/drain.h"
#include "pingpong_fixture.h"
#include "util/array.h"

#define UNREACHABLE "ib:unreachable mlx5_0:1 no answer"
#define SLOW "ib:slow mlx5_0:1 90 Gb/s"

/* Of n2, which we hold drained for that unless it is NULL. */
static struct proof judge(struct world *world, const char *summary)
{
	char text[REASON_SIZE];
	struct reason reason;

	if (summary) {
		reason_compose(text, summary, RESUME_BY_VERIFY);
		assert_true(reason_parse(text, &reason));
	}
	return proof_judge(&world->testbed, &world->findings, &world->testbed.nodes[1], summary ? &reason : NULL);
}

static bool passes(struct world *world, const char *summary)
{
	struct proof proof = judge(world, summary);

	return proof.is_conclusive && proof.finding.severity == SEVERITY_INFO;
}

static bool is_held_against(struct world *world, const char *summary)
{
	struct proof proof = judge(world, summary);

	return proof.is_conclusive && proof.finding.severity == SEVERITY_FAIL;
}

static void a_node_must_pass_the_test_that_it_failed(void **state)
{
	struct world *world = *state;

	world_build(world, 4, 2);
	world->quick = true;
	world_run(world);
	assert_true(passes(world, UNREACHABLE));
	assert_true(passes(world, "ib:mtu mlx5_1:1 small packets"));
	assert_true(passes(world, "ib:absent 0000:3b:00.0 is gone"));
	assert_false(passes(world, SLOW));
	assert_false(passes(world, "ib:unreachable mlx5_1:10 no answer"));
	assert_false(passes(world, "ib:later mlx5_1:1 of a later release"));

	world_build(world, 4, 2);
	world_run(world);
	assert_true(passes(world, SLOW));

	world_build(world, 2, 1);
	world_port(world, 1, 0)->mtu = WIRE(world, 2, 0)->switch_mtu = 1024;
	world_run(world);
	assert_false(passes(world, "ib:mtu mlx5_0:1 small packets"));
}

static void a_rate_needs_like_ports_or_a_floor(void **state)
{
	struct world *world = *state;

	for (int64_t floor = 0; floor <= 1; floor++) {
		world_build(world, 2, 1);
		world->testbed.min_bps = floor * FULL_BPS / 2;
		world_run(world);
		assert_int_equal(passes(world, SLOW), floor);
	}
}

static void a_fault_that_may_be_a_partner_s_keeps_a_drain_and_makes_none(void **state)
{
	struct world *world = *state;

	for (unsigned nodes = 2; nodes <= 4; nodes++) {
		world_build(world, nodes, 2);
		WIRE(world, 2, 1)->cut = true;
		world_run(world);
		assert_int_equal(judge(world, UNREACHABLE).finding.severity, SEVERITY_FAIL);
		assert_true(is_held_against(world, UNREACHABLE));
		assert_int_equal(is_held_against(world, NULL), nodes > 2);
	}
}

static void partners_on_another_fabric_prove_nothing(void **state)
{
	struct world *world = *state;

	for (int by_vendor = 0; by_vendor < 2; by_vendor++) {
		world_build(world, 4, 1);
		WIRE(world, 2, 0)->fabric = 1;
		if (by_vendor)
			world_port(world, 2, 0)->model = 0x808624f0;
		else
			text_copy(world->testbed.nodes[1].top, LABEL_SIZE, "island");
		world_run(world);
		assert_string_equal(judge(world, NULL).spared, "its partners may be on another fabric");
		assert_false(judge(world, UNREACHABLE).is_conclusive);
	}
}

static void a_cut_port_of_the_first_node_is_proved_by_a_switch_or_a_subnet_that_it_shares(void **state)
{
	struct world *world = *state;

	for (int sign = 0; sign < 3; sign++) {
		world_build(world, 4, 1);
		WIRE(world, 1, 0)->cut = true;
		for_each_in(node, world->testbed.nodes, world->testbed.node_count) {
			node->ports->remote = (struct remote_port){ .name = "leaf", .port = sign == 1 };
			node->ports->layer = sign == 2 ? LAYER_ETHERNET : LAYER_INFINIBAND;
		}
		world_run(world);
		assert_int_equal(
			proof_judge(&world->testbed, &world->findings, world->testbed.nodes, NULL).is_conclusive,
			sign > 0);
	}
}

static void names_do_not_outweigh_a_switch_that_no_partner_is_on(void **state)
{
	struct world *world = *state;

	world_build(world, 4, 1);
	WIRE(world, 2, 0)->fabric = 1;
	for_each_in(node, world->testbed.nodes, world->testbed.node_count)
		node->ports->remote = (struct remote_port){ .name = "leaf", .port = 1 };
	text_copy(world->testbed.nodes[1].ports->remote.name, LABEL_SIZE, "island");
	world_run(world);
	assert_false(judge(world, NULL).is_conclusive);
	assert_false(judge(world, UNREACHABLE).is_conclusive);
}

static void names_prove_nothing_if_a_neighbour_was_left_out(void **state)
{
	struct world *world = *state;

	for (int is_left_out = 0; is_left_out < 2; is_left_out++) {
		world_build(world, 4, 1);
		WIRE(world, 2, 0)->fabric = 1;
		text_format(world->testbed.nodes[2].name, NODE_NAME_SIZE, "n%d", 3 + is_left_out);
		text_format(world->testbed.nodes[3].name, NODE_NAME_SIZE, "n%d", 4 + is_left_out);
		world_run(world);
		assert_int_equal(is_held_against(world, NULL), !is_left_out);
	}
}

static void slow_uplinks_prove_nothing(void **state)
{
	struct world *world = *state;

	world_build(world, 8, 1);
	text_copy(world->testbed.nodes[1].leaf, LABEL_SIZE, "alone");
	world->uplink_loss = 75;
	world_run(world);
	assert_string_equal(judge(world, NULL).spared, "no sound node on its switch was tested with it");
	assert_false(judge(world, SLOW).is_conclusive);
	assert_int_equal(judge(world, SLOW).finding.severity, SEVERITY_UNKNOWN);
}

static void a_warning_neither_drains_nor_resumes(void **state)
{
	struct world *world = *state;

	world_build(world, 8, 2);
	WIRE(world, 2, 0)->lost_sending = 40;
	world_run(world);
	assert_int_equal(judge(world, SLOW).finding.severity, SEVERITY_WARN);
	assert_false(judge(world, SLOW).is_conclusive || judge(world, NULL).is_conclusive);
}

static void what_a_node_s_own_check_sees_is_left_to_it(void **state)
{
	struct world *world = *state;

	world_build(world, 4, 2);
	testbed_set_trouble(&world_port(world, 2, 0)->trouble, CODE_HUNG, SEVERITY_FAIL, true, "hangs");
	world_run(world);
	assert_false(is_held_against(world, NULL));
	assert_true(is_held_against(world, UNREACHABLE));
	testbed_set_trouble(&world->testbed.nodes[1].own_check, CODE_HUNG, SEVERITY_FAIL, false, "mlx5_0 hangs");
	assert_false(judge(world, UNREACHABLE).is_conclusive);
	assert_string_equal(judge(world, UNREACHABLE).finding.subject, "mlx5_0");
	assert_string_equal(judge(world, UNREACHABLE).finding.message, "hangs, by its own check");
}

/* However many of the drained nodes are slow alike, and wherever they stand in the ring. */
static void drained_nodes_do_not_set_the_rate_that_is_expected_of_them(void **state)
{
	struct world *world = *state;

	for (unsigned seed = 1; seed <= 300; seed++) {
		dice_seed(seed);
		unsigned drained = 1 + dice_below(8), nodes = 2 * drained + 2;

		world_build(world, nodes, 1);
		for (unsigned node = 2; drained > 0; node = 1 + dice_below(nodes)) {
			drained -= !world->testbed.nodes[node - 1].on_trial;
			world->testbed.nodes[node - 1].on_trial = true;
			WIRE(world, node, 0)->lost_sending = WIRE(world, node, 0)->lost_receiving = 75;
		}
		world_run(world);
		assert_false(passes(world, UNREACHABLE));
	}
}

/* Every choice of nodes on trial and of slow ones, with n2 on trial and two sound partners at least. */
static void a_node_on_trial_is_held_to_what_sound_partners_do(void **state)
{
	struct world *world = *state;

	for (unsigned nodes = 3; nodes <= 6; nodes++)
		for (unsigned choice = 0; choice < 1U << 2 * nodes; choice++) {
			unsigned slow = choice >> nodes, on_trial = choice & ((1U << nodes) - 1);
			unsigned sound_partners = nodes - (unsigned)__builtin_popcount(slow | on_trial);

			if (!(on_trial & 2) || sound_partners < 2 || __builtin_popcount(slow & ~on_trial) > 1)
				continue;
			world_build(world, nodes, 1);
			for (unsigned i = 0; i < nodes; i++) {
				world->testbed.nodes[i].on_trial = on_trial >> i & 1;
				world->wires[i][0].lost_sending = world->wires[i][0].lost_receiving =
					slow >> i & 1 ? 90 : 0;
			}
			world_run(world);
			if (slow & 2 ? passes(world, UNREACHABLE)
				     : __builtin_popcount(slow) < 2 && !passes(world, UNREACHABLE))
				fail_msg("%u nodes, slow %#x, on trial %#x: %s", nodes, slow, on_trial,
					 judge(world, UNREACHABLE).finding.message);
		}
}

/* With one sound partner, so that some pair can show the full rate. */
static void slow_partners_are_held_against_no_sound_node(void **state)
{
	struct world *world = *state;

	for (unsigned nodes = 3; nodes <= 7; nodes++)
		for (unsigned slow = 0; slow < 1U << nodes; slow++) {
			if (slow & 2 || nodes - (unsigned)__builtin_popcount(slow) < 2)
				continue;
			world_build(world, nodes, 1);
			world->testbed.nodes[1].on_trial = true;
			for (unsigned i = 0; i < nodes; i++)
				world->wires[i][0].lost_sending = world->wires[i][0].lost_receiving =
					slow >> i & 1 ? 80 : 0;
			world_run(world);
			if (is_held_against(world, UNREACHABLE))
				fail_msg("%u nodes, slow %#x: %s", nodes, slow,
					 judge(world, UNREACHABLE).finding.message);
		}
}

static void two_slow_partners_of_three_are_named(void **state)
{
	struct world *world = *state;

	world_build(world, 4, 1);
	world->testbed.nodes[1].on_trial = true;
	*WIRE(world, 1, 0) = *WIRE(world, 3, 0) = (struct wire){ .lost_sending = 80, .lost_receiving = 80 };
	world_run(world);
	assert_non_null(strstr(world_text(world), "n1 mlx5_0:1 fail slow: "));
	assert_non_null(strstr(world_text(world), "n3 mlx5_0:1 fail slow: "));
	assert_null(strstr(world_text(world), "n2 "));
}

static void a_node_on_trial_does_not_pass_without_a_yardstick(void **state)
{
	struct world *world = *state;

	world_build(world, 2, 1);
	world->testbed.nodes[1].on_trial = true;
	world_run(world);
	assert_int_equal(judge(world, UNREACHABLE).finding.severity, SEVERITY_UNKNOWN);
}

static void a_cable_that_fails_during_the_test_does_not_pass(void **state)
{
	struct world *world = *state;

	for (unsigned sound_rounds = 1; sound_rounds <= RING_ROUNDS; sound_rounds++)
		for (int cut = 0; cut < 2; cut++) {
			world_build(world, 4, 2);
			world->testbed.nodes[1].on_trial = true;
			*WIRE(world, 2, 1) =
				(struct wire){ .cut = cut, .lost_sending = 95, .sound_rounds = sound_rounds };
			world_run(world);
			assert_true(is_held_against(world, SLOW));
			assert_int_equal(judge(world, SLOW).finding.code, cut ? CODE_UNREACHABLE : CODE_SLOW);
			assert_false(judge(world, NULL).is_conclusive);
		}
}

static void a_partner_that_loses_its_link_is_no_broken_path(void **state)
{
	struct world *world = *state;

	for (unsigned sound_rounds = 1; sound_rounds <= RING_ROUNDS; sound_rounds++) {
		world_build(world, 4, 1);
		*WIRE(world, 3, 0) = (struct wire){ .cut = true, .sound_rounds = sound_rounds };
		testbed_set_trouble(&world_port(world, 3, 0)->counters, CODE_FLAP, SEVERITY_FAIL, true,
				    "lost its link");
		world_run(world);
		assert_string_equal(world_text(world), "n3 mlx5_0:1 fail flap: lost its link\n");
	}
}

static void a_bad_partner_or_a_shared_bus_keeps_no_sound_node_drained(void **state)
{
	struct world *world = *state;

	for (unsigned node = 1; node <= 4; node++)
		for (int by_bus = node == 2; by_bus < 2; by_bus++) {
			world_build(world, 4, 4);
			world->testbed.nodes[1].on_trial = true;
			WIRE(world, node, 0)->cut = !by_bus;
			if (by_bus)
				world_share_buses(world, node, 4, false);
			world_run(world);
			assert_true(passes(world, UNREACHABLE));
		}
}

static void a_real_adapter_under_a_quarter_of_its_limit_does_not_pass(void **state)
{
	static const struct {
		struct bus bus;
		unsigned lost;
		int64_t min_bps;
		const char *message;
	} cases[] = {
		{ { 1, 512000 }, 80, 0, "reaches under a quarter of the 400 Gb/s that its link allows" },
		{ { 1, 128000 }, 95, 0, "reaches under a quarter of the 128 Gb/s that its PCIe slot allows" },
		{ { 1, 128000 }, 80, 0, "passed" },
		{ { 1, 512000 }, 70, 0, "passed" },
		{ { 1, 512000 }, 80, 1, "passed" },
		{ { 0, 0 }, 95, 0, "passed" },
	};
	struct world *world = *state;

	for_each_in(each, &cases[0], ARRAY_SIZE(cases)) {
		world_build(world, 4, 1);
		world->testbed.min_bps = each->min_bps;
		world->testbed.nodes[1].on_trial = true;
		for (unsigned node = 1; node <= 4; node++) {
			world_port(world, node, 0)->bus = each->bus;
			WIRE(world, node, 0)->lost_sending = each->lost;
		}
		world_run(world);
		assert_has(judge(world, SLOW).finding.message, each->message);
		assert_int_equal(passes(world, SLOW), strcmp(each->message, "passed") == 0);
	}
}

static struct slurm_node held(const char *summary, enum resume resume, int64_t since)
{
	struct slurm_node node = { .name = "n2", .drained_by = BY_US, .reason_time = since };
	char text[REASON_SIZE];

	reason_compose(text, summary, resume);
	assert_true(reason_parse(text, &node.ours));
	return node;
}

static enum drain_outcome outcome_of(enum severity result, struct slurm_node before, struct slurm_node now)
{
	struct config config;
	struct drain drain = { .caller = CALLER_TRAFFIC,
			       .node = "n2",
			       .config = &config,
			       .finding = { .code = CODE_SLOW, .severity = result },
			       .before = &before };

	config_init(&config);
	while (drain_decide(&drain) == DO_LOAD_NODE)
		drain.self = &now;
	config_free(&config);
	return drain.outcome;
}

static void a_result_holds_only_for_the_drain_that_was_tested(void **state)
{
	struct slurm_node old = held(SLOW, RESUME_BY_VERIFY, 1), again = held(SLOW, RESUME_BY_VERIFY, 2);
	struct slurm_node other = held(UNREACHABLE, RESUME_BY_VERIFY, 1), in_service = { .name = "n2" };
	struct slurm_node by_health = held("ib:down mlx5_0:1 is DOWN", RESUME_WHEN_CLEAN, 2);

	assert_int_equal(outcome_of(SEVERITY_INFO, old, old), OUTCOME_RETURNED);
	assert_int_equal(outcome_of(SEVERITY_INFO, old, again), OUTCOME_OURS);
	assert_int_equal(outcome_of(SEVERITY_INFO, old, other), OUTCOME_OURS);
	assert_int_equal(outcome_of(SEVERITY_INFO, old, by_health), OUTCOME_OURS);
	assert_int_equal(outcome_of(SEVERITY_INFO, in_service, old), OUTCOME_OURS);
	assert_int_equal(outcome_of(SEVERITY_FAIL, old, old), OUTCOME_NEW_REASON);
	assert_int_equal(outcome_of(SEVERITY_FAIL, old, other), OUTCOME_OURS);
	assert_int_equal(outcome_of(SEVERITY_FAIL, old, by_health), OUTCOME_NEW_REASON);
	assert_int_equal(outcome_of(SEVERITY_FAIL, by_health, in_service), OUTCOME_RESUMED);
}

enum place {
	AT_ADAPTER,
	AT_SWITCH,
	ON_ETHERNET,
	AS_LOSSES,
};

/* What is said of an NDR link on which that many symbol errors came in a minute, or CRC errors on Ethernet. */
static const char *after_errors(int64_t count, enum place place)
{
	static struct snapshot snapshots[2];
	static struct verdict verdicts[2];
	static struct trouble trouble;
	struct check_result checks[2];
	struct config config;

	for (int i = 0; i < 2; i++) {
		snapshots[i].taken = (struct moment){ "boot", HOUR + i * MINUTE };
		snapshots[i].adapter_count = snapshots[i].port_count = 1;
		snapshots[i].ports[0] = (struct port){ .layer = LAYER_INFINIBAND,
						       .state = STATE_ACTIVE,
						       .rate = link_rate(4, SPEED_NDR) };
		verdicts[i].queries[0] = (struct port_query){ .has_counters = true };
		if (place == ON_ETHERNET) {
			snapshots[i].ports[0].layer = LAYER_ETHERNET;
			snapshots[i].ports[0].crc_errors = 5000 + i * count;
		} else if (place == AS_LOSSES) {
			snapshots[i].ports[0].counters[COUNTER_LINK_DOWNED] = 2 + i * count;
		} else {
			(place == AT_SWITCH ? verdicts[i].queries[0].counters
					    : snapshots[i].ports[0].counters)[COUNTER_SYMBOL] = 5000 + i * count;
		}
		checks[i] = (struct check_result){ .snapshot = &snapshots[i], .verdict = &verdicts[i] };
	}
	config_init(&config);
	trouble = (struct trouble){ 0 };
	counters_compare(&checks[0], &checks[1], snapshots[0].ports, &config.limits, &trouble);
	config_free(&config);
	if (trouble.severity == SEVERITY_WARN)
		text_append(trouble.message, sizeof(trouble.message), " (warn)");
	return trouble.message;
}

static void each_lost_link_is_counted(void **state)
{
	assert_string_equal(after_errors(1, AS_LOSSES), "lost its link once during 1m of traffic");
	assert_string_equal(after_errors(5, AS_LOSSES), "lost its link 5 times during 1m of traffic");
}

/* The limit of such a link is 1,440 an hour. */
static void errors_at_either_end_count_as_if_they_went_on(void **state)
{
	assert_string_equal(after_errors(2, AT_ADAPTER), "");
	assert_has(after_errors(20, AT_ADAPTER), "(warn)");
	assert_string_equal(after_errors(30, AT_ADAPTER),
			    "had 30 symbol errors in 1m of traffic, expected next to none");
	assert_has(after_errors(30, AT_SWITCH), "had 30 symbol errors at the switch in ");
	assert_string_equal(after_errors(2, ON_ETHERNET), "");
	assert_string_equal(after_errors(30, ON_ETHERNET),
			    "had 30 CRC errors in 1m of traffic, expected next to none (warn)");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORLD_TEST(a_node_must_pass_the_test_that_it_failed),
		WORLD_TEST(a_rate_needs_like_ports_or_a_floor),
		WORLD_TEST(a_fault_that_may_be_a_partner_s_keeps_a_drain_and_makes_none),
		WORLD_TEST(partners_on_another_fabric_prove_nothing),
		WORLD_TEST(a_cut_port_of_the_first_node_is_proved_by_a_switch_or_a_subnet_that_it_shares),
		WORLD_TEST(names_do_not_outweigh_a_switch_that_no_partner_is_on),
		WORLD_TEST(names_prove_nothing_if_a_neighbour_was_left_out),
		WORLD_TEST(slow_uplinks_prove_nothing),
		WORLD_TEST(a_warning_neither_drains_nor_resumes),
		WORLD_TEST(what_a_node_s_own_check_sees_is_left_to_it),
		WORLD_TEST(drained_nodes_do_not_set_the_rate_that_is_expected_of_them),
		WORLD_TEST(a_node_on_trial_is_held_to_what_sound_partners_do),
		WORLD_TEST(slow_partners_are_held_against_no_sound_node),
		WORLD_TEST(two_slow_partners_of_three_are_named),
		WORLD_TEST(a_node_on_trial_does_not_pass_without_a_yardstick),
		WORLD_TEST(a_cable_that_fails_during_the_test_does_not_pass),
		WORLD_TEST(a_partner_that_loses_its_link_is_no_broken_path),
		WORLD_TEST(a_bad_partner_or_a_shared_bus_keeps_no_sound_node_drained),
		WORLD_TEST(a_real_adapter_under_a_quarter_of_its_limit_does_not_pass),
		WORLD_TEST(a_result_holds_only_for_the_drain_that_was_tested),
		WORLD_TEST(each_lost_link_is_counted),
		WORLD_TEST(errors_at_either_end_count_as_if_they_went_on),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
