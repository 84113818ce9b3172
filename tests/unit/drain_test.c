/* The drain rule, case by case, on a simulated cluster. weeks_test.c has it at random. */
#include "policy/max_drained.h"
#include "simulation.h"
#include "util/macros.h"

static int stop(void **state)
{
	cluster_stop();
	return 0;
}

static void rounds(unsigned count)
{
	for (; count > 0; count--) {
		cluster.now += INTERVAL;
		for (size_t host = 0; host < cluster.count; host++)
			if (!cluster.table.nodes[host].powered_down)
				cluster_check(host, CALLER_HEALTH);
		cluster_finish_checks();
	}
}

static void start(size_t count, const char *config)
{
	dice_seed(count);
	cluster_start(count, config);
	cluster.knows_switches = true;
	rounds(1);
}

static void job_start(size_t host)
{
	cluster_check(host, CALLER_PROLOG);
	cluster_finish_checks();
}

static void break_cables(size_t first, size_t last, enum cable cable)
{
	for (size_t host = first; host <= last; host++)
		cluster.hosts[host].cable = cable;
}

static void bounce(size_t first, size_t last, int64_t times)
{
	for (size_t host = first; host <= last; host++)
		cluster.hosts[host].losses += times;
}

static const char *drained(void)
{
	static char names[200];

	names[0] = '\0';
	for_each_node(node, &cluster.table)
		if (node->drained_by == BY_US)
			text_append(names, sizeof(names), "%s%s", names[0] ? " " : "", node->name);
	return names;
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
	start(2000, "");
	cluster.hosts[0].cable = CABLE_DEAD;
	job_start(0);
	cluster_set_reason(0, NULL);
	cluster.hosts[0].history.nodes->owner = OWNER_NONE;
	cluster.table.nodes[0].note.withheld = IN_SERVICE_FIRST_FAILURE;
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
	start(2000, "");
	break_cables(0, 1999, CABLE_DEAD);
	for (size_t host = 0; host < cluster.count; host++)
		cluster_check(host, CALLER_PROLOG);
	cluster_finish_checks();
	assert_in_range(cluster.table_loads, 100, 600);
}

static void nodes_keep_to_their_turns_while_the_controller_takes_them_for_silent(void **state)
{
	start(2000, "");
	break_cables(0, 1999, CABLE_DEAD);
	for (size_t host = 0; host < cluster.count; host++)
		cluster.table.nodes[host].silent = true;
	rounds(8);
	assert_in_range(cluster.table_loads, 1, 600);
}

static void a_cap_that_shrinks_returns_nobody_and_one_that_is_lowered_no_drain_that_waits(void **state)
{
	start(40, "Verify=narrow");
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

static void three_reboots_between_two_checks_do_not_drain_the_first_node_to_see_them(void **state)
{
	start(6, "");
	bounce(0, 4, 3);
	cluster.now += MINUTE;
	job_start(0);
	rounds(3);
	assert_string_equal(drained(), "");
	assert_int_equal(cluster.table.nodes[0].note.finding_count, 0);
}

/* One node after the other, so that the first finds no note of the others. */
static void round_in_turn(void)
{
	cluster.now += INTERVAL;
	for (size_t host = 0; host < cluster.count; host++) {
		cluster_check(host, CALLER_HEALTH);
		cluster_finish_checks();
	}
}

static void nor_do_reboots_while_the_controller_is_away(void **state)
{
	start(4, "");
	cluster.is_away = true;
	for (int reboot = 0; reboot < 3; reboot++) {
		bounce(0, 3, 1);
		rounds(4);
	}
	cluster.is_away = false;
	job_start(0);
	for (int round = 0; round < 3; round++)
		round_in_turn();
	assert_string_equal(drained(), "");
}

static void nor_does_an_admin_who_then_overwrites_every_comment(void **state)
{
	start(4, "");
	bounce(0, 3, 3);
	round_in_turn();
	for (size_t host = 0; host < cluster.count; host++)
		cluster_set_comment(host, "rack 4");
	for (int round = 0; round < 3; round++)
		round_in_turn();
	assert_string_equal(drained(), "");
}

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

static void a_switch_that_stays_away_long_enough_to_drain_its_nodes_leaves_no_flap(void **state)
{
	start(4, "MaxDrained=4");
	for (int reboot = 0; reboot < 5; reboot++) {
		bounce(0, 3, 1);
		break_cables(0, 3, CABLE_DEAD);
		rounds(2);
		assert_string_equal(drained(), "n0 n1 n2 n3");
		break_cables(0, 3, CABLE_SOUND);
		rounds(6);
		assert_string_equal(drained(), "");
	}
}

static void losses_are_shared_only_with_the_same_two_nodes(void **state)
{
	start(9, "");
	for (size_t pair = 1; pair < 9; pair += 2) {
		bounce(0, 0, 1);
		bounce(pair, pair + 1, 1);
		rounds(3);
	}
	assert_string_equal(drained(), "n0");
}

static void a_witness_is_up_in_service_not_under_maintenance_and_on_the_same_switch(void **state)
{
	for (int flaw = 0; flaw <= 6; flaw++) {
		start(3, "");
		struct slurm_node *witness = &cluster.table.nodes[2];

		if (flaw == 1)
			text_copy(cluster.hosts[2].history.adapters->ports->remote.name, LABEL_SIZE, "another");
		bounce(0, 2, 2);
		rounds(3);
		witness->silent = flaw == 0; /* as after an undrain, which is no flaw */
		witness->busy = flaw == 2;
		witness->maintenance = flaw == 3;
		witness->powered_down = flaw == 4;
		witness->drained_by = flaw == 5 ? BY_ADMIN : BY_NOBODY;
		witness->host = flaw == 6 ? "n1" : witness->host;
		bounce(0, 0, 1);
		rounds(2);
		assert_string_equal(drained(), flaw ? "n0" : "");
		if (flaw < 6)
			cluster_stop();
	}
}

static void cables_that_flap_by_themselves_excuse_no_other(void **state)
{
	start(6, "MaxDrained=1");
	cluster.table.nodes[0].drained_by = BY_US;
	cluster.table.nodes[0].powered_down = true;
	for (int round = 0; round < 12; round++) {
		bounce(1, 1, 2 + round % 2 * 4);
		bounce(2, 2, 6 - round % 2 * 4);
		bounce(5, 5, round % 4 == 3);
		rounds(1);
	}
	assert_true(node_note_has(&cluster.table.nodes[5].note, CODE_FLAP));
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(the_default_cap_is_a_tenth_of_the_cluster_and_at_least_two, stop),
		cmocka_unit_test_teardown(a_lone_fault_is_drained_by_its_prolog_wherever_one_other_node_fails,
					  stop),
		cmocka_unit_test_teardown(the_prologs_of_one_wide_job_do_not_all_load_the_table, stop),
		cmocka_unit_test_teardown(nodes_keep_to_their_turns_while_the_controller_takes_them_for_silent,
					  stop),
		cmocka_unit_test_teardown(
			a_cap_that_shrinks_returns_nobody_and_one_that_is_lowered_no_drain_that_waits, stop),
		cmocka_unit_test_teardown(three_reboots_between_two_checks_do_not_drain_the_first_node_to_see_them,
					  stop),
		cmocka_unit_test_teardown(a_switch_that_stays_away_long_enough_to_drain_its_nodes_leaves_no_flap,
					  stop),
		cmocka_unit_test_teardown(nor_do_reboots_while_the_controller_is_away, stop),
		cmocka_unit_test_teardown(nor_does_an_admin_who_then_overwrites_every_comment, stop),
		cmocka_unit_test_teardown(a_reason_that_an_admin_has_edited_inside_is_theirs, stop),
		cmocka_unit_test_teardown(losses_are_shared_only_with_the_same_two_nodes, stop),
		cmocka_unit_test_teardown(a_witness_is_up_in_service_not_under_maintenance_and_on_the_same_switch,
					  stop),
		cmocka_unit_test_teardown(cables_that_flap_by_themselves_excuse_no_other, stop),
		cmocka_unit_test_teardown(drains_for_a_link_that_is_down_never_wait_for_an_admin, stop),
		cmocka_unit_test_teardown(stamps_are_renewed_once_a_day_and_spread_over_it, stop),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
