/* Who lifts a drain, and what a node remembers of it, on a simulated cluster. weeks_test.c has it at random. */
#include "drain_fixture.h"

static void a_reason_that_an_admin_has_edited_inside_is_theirs(void **state)
{
	const char *edited = "ib:down mlx5_0:1 is DOWN; KEEP ticket 5 [ib-check]";

	start(4, "");
	cluster.hosts[0].cable = CABLE_DEAD;
	rounds(2);
	cluster_set_reason(0, edited);
	cluster.hosts[0].cable = CABLE_NARROW;
	rounds(2);
	cluster.hosts[0].cable = CABLE_SOUND;
	rounds(10);
	assert_string_equal(drained(), "n0");
	assert_string_equal(cluster.table.nodes[0].ours.text, edited);
}

static void drains_for_a_link_that_is_down_never_wait_for_an_admin(void **state)
{
	start(4, "ResumeAfter=0 Off=flap");
	for (int drain = 1; drain <= 6; drain++) {
		cluster.hosts[0].cable = drain <= 3 ? CABLE_DEAD : CABLE_NARROW;
		rounds(2);
		assert_int_equal(cluster.table.nodes[0].ours.resume,
				 drain < 6 ? RESUME_WHEN_CLEAN : RESUME_BY_HAND_REPEATED);
		cluster.hosts[0].cable = CABLE_SOUND;
		rounds(1);
		assert_string_equal(drained(), drain < 6 ? "" : "n0");
	}
}

static void stamps_are_renewed_once_a_day_and_spread_over_it(void **state)
{
	unsigned most = 0, total = 0;

	start(240, "");
	for (int hour = 0; hour < 24; hour++) {
		unsigned renewed = 0;

		cluster.now += HOUR - INTERVAL;
		rounds(1);
		for_each_node(node, &cluster.table)
			renewed += node->note.stamp.checked == EPOCH + cluster.now / SECOND;
		most = MAX(most, renewed);
		total += renewed;
	}
	assert_int_equal(total, 240);
	assert_in_range(most, 10, 25);
}

/* A node's week as its note has it: "failure:down:passed drain:down". */
static const char *week_of(size_t host)
{
	static char week[400];

	week[0] = '\0';
	for_each_episode(episode, &cluster.table.nodes[host].note.episodes) text_append(
		week, sizeof(week), "%s%s:%s%s%s", week[0] ? " " : "", episode_kinds[episode->kind],
		code_table[episode->finding.code].name, episode->end ? ":" : "", episode_ends[episode->end]);
	return week;
}

static void the_week_has_each_failure_and_drain_and_how_it_ended(void **state)
{
	start(4, "");
	break_cables(0, 2, CABLE_DEAD);
	job_start(1);
	rounds(1);
	break_cables(2, 2, CABLE_SOUND);
	rounds(1);
	assert_string_equal(week_of(0), "failure:down drain:down");
	assert_string_equal(week_of(1), "drain:down");
	assert_string_equal(week_of(2), "failure:down:passed");
	assert_string_equal(week_of(3), "");

	break_cables(0, 1, CABLE_SOUND);
	cluster_set_reason(1, NULL);
	rounds(1);
	assert_int_equal(cluster.table.nodes[0].note.returns_at, EPOCH + (cluster.now + 10 * MINUTE) / SECOND);
	rounds(5);
	assert_string_equal(week_of(0), "failure:down drain:down:returned");
	assert_string_equal(week_of(1), "drain:down:resumed");

	cluster.now += EVENT_LIFE;
	rounds(1);
	assert_string_equal(week_of(0), "");
}

static void the_week_outlasts_a_lost_disk_and_an_absent_controller(void **state)
{
	start(4, "");
	cluster.is_away = true;
	break_cables(0, 0, CABLE_DEAD);
	rounds(3);
	break_cables(0, 0, CABLE_SOUND);
	rounds(1);
	cluster.is_away = false;
	break_cables(0, 0, CABLE_SDR);
	job_start(0);
	assert_string_equal(week_of(0), "failure:down:passed drain:narrow");
	cluster_boot(0, true);
	rounds(2);
	assert_string_equal(week_of(0), "reboot:narrow failure:down:passed drain:narrow");
}

static bool met_reboot(size_t host, int64_t start, int64_t end)
{
	for_each_episode(
		episode,
		&cluster.table.nodes[host].note.episodes) if (episode->kind == EPISODE_REBOOT &&
							      episode_met_job(episode, EPOCH + start / SECOND,
									      EPOCH + end / SECOND)) return true;
	return false;
}

/* Host 1 has no disk, so its note is all that tells of its earlier checks. */
static void only_a_job_that_no_check_followed_meets_a_reboot(void **state)
{
	int64_t checks[3];

	start(2, "");
	for_each_in(last, checks, ARRAY_SIZE(checks)) {
		rounds(5);
		*last = cluster.now;
		cluster.now += 10 * MINUTE;
		cluster_boot(0, false);
		cluster_boot(1, true);
		job_start(0);
		rounds(1);
	}
	for_each_in(last, checks, ARRAY_SIZE(checks)) {
		assert_false(met_reboot(0, *last - MINUTE, *last));
		assert_true(met_reboot(0, *last - MINUTE, *last + SECOND));
		assert_true(met_reboot(1, *last - MINUTE, *last + SECOND));
	}
	for (size_t host = 0; host < 2; host++)
		assert_false(met_reboot(host, cluster.now - SECOND, cluster.now + MINUTE));
}

static void a_drain_that_is_kept_back_is_remembered_with_its_cause(void **state)
{
	static const char *const configs[] = { "Action=observe", "MaxDrained=0" };

	for (int i = 0; i < 2; i++) {
		start(4, configs[i]);
		break_cables(0, 0, CABLE_DEAD);
		rounds(5);
		break_cables(0, 0, CABLE_SOUND);
		rounds(1);
		const struct episode *episode = cluster.table.nodes[0].note.episodes.items;

		assert_string_equal(week_of(0), "failure:down:passed");
		assert_int_equal(episode->why_in_service, i ? IN_SERVICE_MAX_DRAINED : IN_SERVICE_OBSERVE);
		assert_int_equal(episode->until - episode->from, 5 * INTERVAL / SECOND);
		if (i == 0)
			cluster_stop();
	}
}

static void a_drain_that_waits_carries_the_finding_that_makes_it_wait(void **state)
{
	static const char *const configs[] = { "", "Ports=1 MaxDrained=0" };

	for (int is_sdr = 0; is_sdr <= 1; is_sdr++) {
		if (is_sdr)
			cluster_stop();
		start(4, configs[is_sdr]);
		const struct slurm_node *node = cluster.table.nodes;

		cluster.config.verify[CODE_FLAP] = true;
		break_cables(0, 0, is_sdr ? CABLE_SDR : CABLE_NARROW);
		if (!is_sdr)
			rounds(2);
		bounce(0, 0, 3);
		rounds(3);
		assert_string_equal(drained(), "n0");
		assert_int_equal(node->ours.code, CODE_FLAP);
		assert_int_equal(node->ours.resume, RESUME_BY_VERIFY);
		assert_int_equal(episodes_drain(&node->note.episodes)->finding.code, CODE_FLAP);
	}
}

static void errors_on_one_rail_are_the_reason_although_another_is_down(void **state)
{
	struct node *node = *state;
	struct port *dead = node_add(node), *noisy = node_add(node);

	node_configure(node, "Ports=2 Verify=down,errors");
	node_check(node, 0);
	dead->state = STATE_DOWN;
	noisy->counters[COUNTER_INTEGRITY] += 12;
	node_check(node, 10 * MINUTE);
	struct drain drain = {
		.caller = CALLER_PROLOG,
		.node = "n0",
		.config = &node->config,
		.own = { &node->snapshot, NULL, &node->history, &node->verdict,
			 history_of_node(&node->history, "n0") },
		.self = &(struct slurm_node){ .name = "n0", .host = "n0", .reason = "", .comment = "" },
	};
	enum drain_request request;

	while ((request = drain_decide(&drain)) == DO_SAVE || request == DO_LOAD_NODE)
		continue;
	assert_int_equal(request, DO_DRAIN);
	assert_has(drain.reason, "ib:errors mlx5_1:1 had 12 ");
	assert_has(drain.reason, "; fabric lost");
	assert_has(drain.reason, "; resume by hand, as an idle link");
}

static void losses_that_are_not_yet_compared_make_no_drain_wait(void **state)
{
	start(4, "Verify=flap");
	bounce(0, 3, 3);
	break_cables(0, 3, CABLE_DEAD);
	rounds(3);
	assert_int_equal(cluster.table.nodes[0].ours.code, CODE_DOWN);
	break_cables(0, 3, CABLE_SOUND);
	rounds(10);
	assert_string_equal(drained(), "");
}

static void a_code_that_is_added_to_verify_holds_a_standing_drain(void **state)
{
	start(4, "");
	break_cables(0, 1, CABLE_DEAD);
	rounds(2);
	break_cables(0, 0, CABLE_SOUND);
	break_cables(1, 1, CABLE_NARROW);
	cluster.config.verify[CODE_DOWN] = true;
	rounds(2);
	break_cables(1, 1, CABLE_SOUND);
	rounds(10);
	assert_string_equal(drained(), "n0 n1");
	for_each_in(node, cluster.table.nodes, 2) {
		assert_int_equal(node->ours.code, CODE_DOWN);
		assert_true(node->ours.has_lost_fabric);
		assert_int_equal(node->ours.resume, RESUME_BY_VERIFY);
		assert_int_equal(node->note.returns_at, 0);
	}
}

static void a_drain_for_flap_tells_when_its_losses_are_old_enough(void **state)
{
	for (int losses = 3; losses <= 5; losses += 2) {
		if (losses == 5)
			cluster_stop();
		start(4, "");
		for (int loss = 0; loss < losses; loss++) {
			rounds(losses == 3 ? 5 : 60);
			bounce(0, 0, 1);
		}
		rounds(3);
		int64_t told = (cluster.table.nodes[0].note.returns_at - EPOCH) * SECOND;

		assert_true(told > cluster.now + (losses == 3 ? HOUR / 2 : 15 * HOUR));
		while (drain_count() > 0 && cluster.now < told + DAY)
			rounds(1);
		assert_in_range(cluster.now, told, told + INTERVAL);
	}
}

static void a_third_drain_that_is_kept_back_would_have_waited_for_an_admin(void **state)
{
	/* The second comes before the node would have been back, and a dead link does not count. */
	static const enum cable faults[] = { CABLE_NARROW, CABLE_NARROW, CABLE_DEAD, CABLE_NARROW, CABLE_NARROW };

	start(4, "Action=observe");
	const struct episodes *week = &cluster.table.nodes[0].note.episodes;

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		break_cables(0, 0, faults[i]);
		rounds(2);
		assert_int_equal(episodes_current(week)->waits_for_admin, i == 4);
		break_cables(0, 0, CABLE_SOUND);
		rounds(i == 0 ? 1 : 8);
	}
	cluster.now += DAY;
	break_cables(0, 0, CABLE_NARROW);
	rounds(2);
	assert_false(episodes_current(week)->waits_for_admin);
}

/* Another check has saved the history meanwhile, and this one then has no cause to load its node again. */
static void a_check_that_starts_over_after_loading_the_table_ends_without_a_drain(void **state)
{
	struct node *node = *state;
	struct port *port = node_add(node);
	struct slurm_node self = { .name = "n1", .host = "n1", .reason = "", .comment = "" };
	struct node_table table = { .nodes = &self, .count = 1 };
	struct partitions partitions = { 0 };

	node_configure(node, "Publish=no Warn=flap");
	node_check(node, 0);
	port->counters[COUNTER_LINK_DOWNED] += 3;
	assert_string_equal(node_check(node, MINUTE), "warn flap mlx5_0:1");
	struct drain drain = { .caller = CALLER_PROLOG,
			       .node = "n1",
			       .config = &node->config,
			       .own = { .snapshot = &node->snapshot,
					.history = &node->history,
					.verdict = &node->verdict,
					.memory = history_of_node(&node->history, "n1") } };

	for (enum drain_request request; (request = drain_decide(&drain));) {
		if (request == DO_LOAD_NODE)
			drain.self = &self;
		if (request == DO_LOAD_PARTITIONS)
			drain.partitions = &partitions;
		if (request == DO_LOAD_TABLE) {
			drain.table = &table;
			drain.own.memory->owner = OWNER_US;
			drain_start_over(&drain);
		}
	}
	assert_non_null(drain.table);
	assert_null(drain.self);
	assert_int_not_equal(drain.outcome, OUTCOME_DRAINED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLUSTER_TEST(a_reason_that_an_admin_has_edited_inside_is_theirs),
		CLUSTER_TEST(drains_for_a_link_that_is_down_never_wait_for_an_admin),
		CLUSTER_TEST(stamps_are_renewed_once_a_day_and_spread_over_it),
		CLUSTER_TEST(the_week_has_each_failure_and_drain_and_how_it_ended),
		CLUSTER_TEST(the_week_outlasts_a_lost_disk_and_an_absent_controller),
		CLUSTER_TEST(only_a_job_that_no_check_followed_meets_a_reboot),
		CLUSTER_TEST(a_drain_that_is_kept_back_is_remembered_with_its_cause),
		CLUSTER_TEST(a_drain_that_waits_carries_the_finding_that_makes_it_wait),
		NODE_TEST(errors_on_one_rail_are_the_reason_although_another_is_down),
		CLUSTER_TEST(losses_that_are_not_yet_compared_make_no_drain_wait),
		CLUSTER_TEST(a_code_that_is_added_to_verify_holds_a_standing_drain),
		CLUSTER_TEST(a_drain_for_flap_tells_when_its_losses_are_old_enough),
		CLUSTER_TEST(a_third_drain_that_is_kept_back_would_have_waited_for_an_admin),
		NODE_TEST(a_check_that_starts_over_after_loading_the_table_ends_without_a_drain),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
