/* MaxDrained, and the nodes that it does not count, on a simulated cluster. */
#include "drain/max_drained.h"
#include "drain_fixture.h"

static void nodes_that_lose_their_fabric_are_all_drained_with_no_table_and_all_return(void **state)
{
	start(2000, "");
	break_cables(0, 999, CABLE_DEAD);
	for (size_t host = 1000; host < cluster.count; host++)
		cluster.hosts[host].lacks_sm = true;
	job_start(0);
	rounds(1);
	assert_string_equal(drained(), "n0");
	assert_non_null(strstr(cluster.table.nodes[0].ours.text, "expected ACTIVE; fabric lost"));
	rounds(1);
	assert_int_equal(drain_count(), 2000);
	break_cables(0, 999, CABLE_SOUND);
	for (size_t host = 1000; host < cluster.count; host++)
		cluster.hosts[host].lacks_sm = false;
	rounds(5);
	assert_int_equal(drain_count(), 2000);
	rounds(1);
	assert_int_equal(drain_count(), 0);
	assert_int_equal(cluster.table_loads, 0);
}

static void a_wrong_ports_line_on_every_node_stays_capped(void **state)
{
	const char *const configs[] = { "Ports=2", "Ports=mlx5_9", "Ports=1 Rate=800" };

	for (size_t i = 0; i < ARRAY_SIZE(configs); i++) {
		if (i > 0)
			cluster_stop();
		start(40, configs[i]);
		rounds(5);
		assert_int_equal(drain_count(), 4);

		/* An outage drains them all, but only for as long as it lasts. */
		break_cables(0, 39, CABLE_DEAD);
		rounds(2);
		assert_int_equal(drain_count(), 40);
		break_cables(0, 39, CABLE_SOUND);
		rounds(5);
		assert_int_equal(drain_count(), 4);
	}
}

static void drains_for_a_lost_fabric_use_up_only_a_cap_that_the_site_has_set(void **state)
{
	for (int is_set = 0; is_set <= 1; is_set++) {
		if (is_set)
			cluster_stop();
		start(40, is_set ? "MaxDrained=10%" : "");
		break_cables(0, 9, CABLE_DEAD);
		rounds(4);
		break_cables(10, 19, CABLE_NARROW);
		rounds(4);
		assert_int_equal(drain_count(), is_set ? 4 : 10 + 4);
	}
}

static void a_port_that_has_not_worked_for_a_week_is_counted_unless_it_was_drained_in_time(void **state)
{
	start(40, "");
	break_cables(0, 19, CABLE_DEAD);
	for (size_t host = 10; host < 20; host++)
		cluster.table.nodes[host].maintenance = true;
	rounds(2);
	assert_int_equal(drain_count(), 10);
	cluster_boot(0, true);
	cluster.now += 8 * DAY;
	for (size_t host = 10; host < 20; host++)
		cluster.table.nodes[host].maintenance = false;
	rounds(5);
	assert_int_equal(drain_count(), 10 + 4);
}

static void a_cap_that_is_set_in_an_outage_gives_drains_back_in_turns(void **state)
{
	start(2000, "");
	break_cables(0, 1999, CABLE_DEAD);
	rounds(4);
	cluster.config.max_drained = (struct max_drained){ .share = 10000, .least = 1 };
	for (int round = 0; round < 120; round++) {
		cluster.table_loads = 0;
		rounds(1);
		assert_in_range(cluster.table_loads, 0, 600);
	}
	assert_int_equal(drain_count(), 200);
}

static void a_drain_by_release_0_2_is_counted_until_its_node_says_that_the_fabric_is_lost(void **state)
{
	start(6, "");
	break_cables(0, 1, CABLE_DEAD);
	for (size_t host = 0; host < 2; host++)
		cluster_set_reason(host,
				   "ib:down mlx5_0:1 is DOWN (Polling), expected ACTIVE as before [ib-check]");
	cluster.hosts[2].cable = CABLE_NARROW;
	job_start(2);
	assert_string_equal(drained(), "n0 n1");
	rounds(3);
	assert_string_equal(drained(), "n0 n1 n2");
}

static void a_node_that_only_observes_is_not_drained_for_a_lost_fabric(void **state)
{
	start(4, "Action=observe");
	break_cables(0, 3, CABLE_DEAD);
	job_start(0);
	rounds(3);
	assert_string_equal(drained(), "");
}

static const char *lost_port(struct node *node, int64_t later)
{
	node_check(node, later);
	const struct finding *lost =
		rules_lost_fabric(&node->snapshot, &node->history, &node->config, &node->verdict);

	return lost ? lost->subject : "none";
}

static void a_lost_rail_is_a_lost_fabric_only_if_it_leaves_too_few(void **state)
{
	struct node *node = *state;

	for (int rail = 0; rail < 8; rail++)
		node_add(node);
	assert_string_equal(lost_port(node, 0), "none");
	node->snapshot.ports[6].state = STATE_DOWN;
	assert_string_equal(lost_port(node, MINUTE), "none");
	node_configure(node, "Ports=7");
	assert_string_equal(lost_port(node, MINUTE), "none");
	node_configure(node, "Ports=8");
	assert_string_equal(lost_port(node, MINUTE), "mlx5_6:1");
	node->snapshot.ports[6].state = STATE_ACTIVE;
	node_remove_last(node);
	assert_string_equal(lost_port(node, MINUTE), "mlx5_7");
	assert_string_equal(lost_port(node, 8 * DAY), "none");
}

static void a_port_that_was_never_cabled_is_not_lost_but_one_in_an_older_history_is(void **state)
{
	struct node *node = *state;
	struct port *cabled = node_add(node);

	node_add(node)->state = STATE_DOWN;
	node_configure(node, "Ports=2");
	assert_string_equal(lost_port(node, 0), "none");
	assert_int_equal(node->verdict.severity, SEVERITY_FAIL);
	node->history.adapters->ports->active_at = 0;
	cabled->state = STATE_DOWN;
	assert_string_equal(lost_port(node, MINUTE), "mlx5_0:1");
}

static void the_default_cap_is_a_tenth_of_the_cluster_and_at_least_two(void **state)
{
	cluster_start(2009, "");
	assert_int_equal(max_drained_limit(&cluster.config.max_drained, &cluster.table), 200);
	assert_int_equal(max_drained_limit(&cluster.config.max_drained,
					   &(struct node_table){ cluster.table.nodes, 4, NULL }),
			 2);
}

static void a_lone_fault_is_drained_by_its_prolog_wherever_one_other_node_fails(void **state)
{
	start(2000, "MaxDrained=10%");
	cluster.hosts[0].cable = CABLE_DEAD;
	job_start(0);
	cluster_set_reason(0, NULL);
	cluster.hosts[0].history.nodes->owner = OWNER_NONE;
	cluster.table.nodes[0].note.why_in_service = IN_SERVICE_FIRST_FAILURE;
	for (size_t host = 1; host < cluster.count; host += 7) {
		cluster.now += 2 * INTERVAL;
		cluster.hosts[host].cable = CABLE_DEAD;
		job_start(host);
		assert_string_equal(drained(), cluster.hosts[host].name.text);
		cluster_set_reason(host, "mended soon");
	}
}

static void the_prologs_of_one_wide_job_do_not_all_load_the_table(void **state)
{
	start(2000, "MaxDrained=10%");
	break_cables(0, 1999, CABLE_DEAD);
	for (size_t host = 0; host < cluster.count; host++)
		cluster_check(host, CALLER_PROLOG);
	cluster_finish_checks();
	assert_in_range(cluster.table_loads, 100, 600);
}

static void nodes_keep_to_their_turns_while_the_controller_takes_them_for_silent(void **state)
{
	start(2000, "MaxDrained=10%");
	break_cables(0, 1999, CABLE_DEAD);
	for (size_t host = 0; host < cluster.count; host++)
		cluster.table.nodes[host].silent = true;
	rounds(8);
	assert_in_range(cluster.table_loads, 1, 600);
}

static void a_cap_that_shrinks_returns_nobody_and_one_that_is_lowered_no_drain_that_waits(void **state)
{
	start(40, "Verify=narrow MaxDrained=10%");
	for (size_t host = 0; host < 4; host++) {
		cluster.hosts[host].cable = host == 3 ? CABLE_NARROW : CABLE_DEAD;
		rounds(2);
	}
	for (size_t host = 10; host < cluster.count; host++)
		cluster.table.nodes[host].powered_down = true;
	rounds(5);
	assert_string_equal(drained(), "n0 n1 n2 n3");
	cluster.config.max_drained = (struct max_drained){ .least = 1 };
	rounds(2);
	assert_string_equal(drained(), "n0 n3");
}

/* The drain of the first node lands after two others have counted, and the controller stops before it can count. */
static void a_drain_that_was_never_confirmed_is_given_back_past_the_cap(void **state)
{
	char reason[REASON_SIZE];

	start(8, "MaxDrained=2");
	break_cables(0, 2, CABLE_NARROW);
	cluster.hosts[0].loses_drains_answer = true;
	job_start(0);
	text_copy(reason, sizeof(reason), cluster.hosts[0].reason);
	cluster_set_reason(0, NULL);
	job_start(1);
	job_start(2);
	cluster_set_reason(0, reason);
	assert_int_equal(drain_count(), 3);
	rounds(1);
	assert_int_equal(drain_count(), 2);
	assert_int_equal(cluster.table.nodes[0].drained_by, BY_NOBODY);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLUSTER_TEST(nodes_that_lose_their_fabric_are_all_drained_with_no_table_and_all_return),
		CLUSTER_TEST(a_wrong_ports_line_on_every_node_stays_capped),
		CLUSTER_TEST(drains_for_a_lost_fabric_use_up_only_a_cap_that_the_site_has_set),
		CLUSTER_TEST(a_port_that_has_not_worked_for_a_week_is_counted_unless_it_was_drained_in_time),
		CLUSTER_TEST(a_cap_that_is_set_in_an_outage_gives_drains_back_in_turns),
		CLUSTER_TEST(a_drain_by_release_0_2_is_counted_until_its_node_says_that_the_fabric_is_lost),
		CLUSTER_TEST(a_node_that_only_observes_is_not_drained_for_a_lost_fabric),
		NODE_TEST(a_lost_rail_is_a_lost_fabric_only_if_it_leaves_too_few),
		NODE_TEST(a_port_that_was_never_cabled_is_not_lost_but_one_in_an_older_history_is),
		CLUSTER_TEST(the_default_cap_is_a_tenth_of_the_cluster_and_at_least_two),
		CLUSTER_TEST(a_lone_fault_is_drained_by_its_prolog_wherever_one_other_node_fails),
		CLUSTER_TEST(the_prologs_of_one_wide_job_do_not_all_load_the_table),
		CLUSTER_TEST(nodes_keep_to_their_turns_while_the_controller_takes_them_for_silent),
		CLUSTER_TEST(a_cap_that_shrinks_returns_nobody_and_one_that_is_lowered_no_drain_that_waits),
		CLUSTER_TEST(a_drain_that_was_never_confirmed_is_given_back_past_the_cap),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
