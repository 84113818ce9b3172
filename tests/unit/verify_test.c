/* What a test proves of a node, and which partners it gets. */
#include <stdlib.h>
#include <string.h>

#include "cli/pingpong/counters.h"
#include "cli/pingpong/proof.h"
#include "cli/verify/batch.h"
#include "pingpong_fixture.h"
#include "policy/drain.h"
#include "util/macros.h"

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
	return drain_rule_judge(&world->testbed, &world->findings, &world->testbed.nodes[1],
				summary ? &reason : NULL);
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

static void slow_uplinks_keep_a_drain_and_make_none(void **state)
{
	struct world *world = *state;

	world_build(world, 8, 1);
	text_copy(world->testbed.nodes[1].leaf, LABEL_SIZE, "alone");
	world->uplink_loss = 75;
	world_run(world);
	assert_string_equal(judge(world, NULL).spared, "no sound node on its switch was tested with it");
	assert_true(is_held_against(world, SLOW));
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
	while (drain_decide(&drain) == STEP_LOAD_NODE)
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

/* What is said of an NDR link on which that many symbol errors came in a minute. */
static const char *after_symbol_errors(int64_t count, bool at_switch)
{
	static struct snapshot snapshots[2];
	static struct verdict verdicts[2];
	static struct trouble trouble;
	struct report checks[2];
	struct config config;

	for (int i = 0; i < 2; i++) {
		snapshots[i].taken = (struct moment){ "boot", HOUR + i * MINUTE };
		snapshots[i].adapter_count = snapshots[i].port_count = 1;
		snapshots[i].ports[0] = (struct port){ .layer = LAYER_INFINIBAND,
						       .state = STATE_ACTIVE,
						       .rate = link_rate(4, SPEED_NDR) };
		verdicts[i].queries[0] = (struct port_query){ .has_counters = true };
		(at_switch ? verdicts[i].queries[0].counters : snapshots[i].ports[0].counters)[COUNTER_SYMBOL] =
			5000 + i * count;
		checks[i] = (struct report){ .snapshot = &snapshots[i], .verdict = &verdicts[i] };
	}
	config_init(&config);
	trouble = (struct trouble){ 0 };
	counters_compare(&checks[0], &checks[1], snapshots[0].ports, &config.limits, &trouble);
	config_free(&config);
	return trouble.severity == SEVERITY_FAIL   ? trouble.message
	       : trouble.severity == SEVERITY_WARN ? "warn"
						   : "";
}

/* The limit of such a link is 1,440 an hour. */
static void errors_at_either_end_count_as_if_they_went_on(void **state)
{
	assert_string_equal(after_symbol_errors(2, false), "");
	assert_string_equal(after_symbol_errors(20, false), "warn");
	assert_string_equal(after_symbol_errors(30, false),
			    "had 30 symbol errors in 1m of traffic, expected next to none");
	assert_has(after_symbol_errors(30, true), "had 30 symbol errors at the switch in ");
}

/*
 * A letter for each of the nodes a, b, ...: "d" is a drained subject and "s" an idle one. The others are idle (i),
 * busy (b), of another kind (k), in another partition (p), warned (w) or failing (f). Returns the partners.
 */
static const char *partners_among(const char *letters)
{
	static char names[26][2], partners[27];
	struct node_finding warning = { .severity = SEVERITY_WARN }, failure = { .severity = SEVERITY_FAIL };
	struct candidate all[26];
	struct slurm_node nodes[26] = { 0 };
	struct batch batch = { 0 };
	size_t count = strlen(letters);

	for (size_t i = 0; i < count; i++) {
		char letter = letters[i];

		names[i][0] = (char)('a' + i);
		all[i] = (struct candidate){ names[i], letter == 'p' ? "other" : "all", letter == 'k',
					     letter == 'd'   ? AVAILABLE_DRAINED
					     : letter == 'b' ? AVAILABLE_LATER
							     : AVAILABLE_IDLE };
		nodes[i].name = names[i];
		nodes[i].note.findings = letter == 'w' ? &warning : &failure;
		nodes[i].note.finding_count = letter == 'w' || letter == 'f';
		if (letter == 'd' || letter == 's')
			assert_true(batch_take(&batch, &all[i]));
	}
	if (!batch_add_partners(&batch, &(struct candidates){ all, count },
				&(struct node_table){ .nodes = nodes, .count = count }))
		return "too few";
	memset(partners, 0, sizeof(partners));
	for (unsigned i = batch.subject_count; i < batch.count; i++)
		partners[i - batch.subject_count] = batch.nodes[i]->name[0];
	return partners;
}

static void partners_are_idle_sound_alike_and_near(void **state)
{
	assert_string_equal(partners_among("iiiidiiii"), "dfc");
	assert_string_equal(partners_among("iwkpfbdbfpkk"), "abc");
	assert_string_equal(partners_among("dddiiiiiiii"), "defgh");
	assert_string_equal(partners_among("ssssi"), "");
	assert_string_equal(partners_among("di"), "b");
	assert_string_equal(partners_among("ddbfp"), "too few");
	assert_string_equal(partners_among("sb"), "too few");
}

static void a_batch_is_of_one_kind_and_of_bounded_size(void **state)
{
	struct candidate one = { .kind = 1 }, other = { .kind = 2 };
	struct batch batch = { 0 };

	assert_true(batch_take(&batch, &one));
	assert_false(batch_take(&batch, &other));
	while (batch_take(&batch, &one))
		continue;
	assert_int_equal(batch.count, BATCH_SUBJECTS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORLD_TEST(a_node_must_pass_the_test_that_it_failed),
		WORLD_TEST(a_rate_needs_like_ports_or_a_floor),
		WORLD_TEST(a_fault_that_may_be_a_partner_s_keeps_a_drain_and_makes_none),
		WORLD_TEST(partners_on_another_fabric_prove_nothing),
		WORLD_TEST(slow_uplinks_keep_a_drain_and_make_none),
		WORLD_TEST(a_warning_neither_drains_nor_resumes),
		WORLD_TEST(what_a_node_s_own_check_sees_is_left_to_it),
		WORLD_TEST(drained_nodes_do_not_set_the_rate_that_is_expected_of_them),
		WORLD_TEST(a_node_on_trial_is_held_to_what_sound_partners_do),
		WORLD_TEST(a_node_on_trial_does_not_pass_without_a_yardstick),
		WORLD_TEST(a_cable_that_fails_during_the_test_does_not_pass),
		WORLD_TEST(a_bad_partner_or_a_shared_bus_keeps_no_sound_node_drained),
		WORLD_TEST(a_result_holds_only_for_the_drain_that_was_tested),
		WORLD_TEST(errors_at_either_end_count_as_if_they_went_on),
		WORLD_TEST(partners_are_idle_sound_alike_and_near),
		WORLD_TEST(a_batch_is_of_one_kind_and_of_bounded_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
