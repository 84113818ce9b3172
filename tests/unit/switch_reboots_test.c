/* Link losses that nodes share, on a simulated cluster. */
#include "drain_fixture.h"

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

static void a_witness_is_another_host_on_the_same_switch_whatever_its_state_now(void **state)
{
	for (int flaw = 0; flaw <= 6; flaw++) {
		start(3, "");
		struct slurm_node *witness = &cluster.table.nodes[2];

		if (flaw == 1)
			text_copy(cluster.hosts[2].history.adapters->ports->remote.name, LABEL_SIZE, "another");
		bounce(0, 2, 2);
		rounds(3);
		witness->silent = flaw == 0; /* as after an undrain */
		witness->busy = flaw == 2;
		witness->maintenance = flaw == 3;
		witness->powered_down = flaw == 4;
		witness->drained_by = flaw == 5 ? BY_ADMIN : BY_NOBODY;
		witness->host = flaw == 6 ? "n1" : witness->host;
		bounce(0, 0, 1);
		rounds(2);
		assert_string_equal(drained(), flaw == 1 || flaw == 6 ? "n0" : "");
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
	assert_true(node_note_severity_of(&cluster.table.nodes[5].note, CODE_FLAP) == SEVERITY_FAIL);
}

static void five_losses_in_a_week_warn_unless_shared_and_cost_few_tables(void **state)
{
	start(6, "Fail=flap");
	cluster.hosts[5].leaf = 1;
	cluster.hosts[5].history.adapters->ports->remote.port = 0; /* so that it asks for its switch again */
	for (int day = 0; day < 5; day++) {
		assert_int_equal(node_note_severity(&cluster.table.nodes[5].note), SEVERITY_INFO);
		cluster.now += DAY + HOUR;
		rounds(1);
		bounce(0, 5, 1);
		rounds(5);
	}
	unsigned loads = cluster.table_loads;

	rounds(30);
	assert_int_equal(cluster.table_loads, loads);
	assert_string_equal(drained(), "");
	for (size_t host = 0; host < 6; host++)
		assert_int_equal(node_note_severity(&cluster.table.nodes[host].note),
				 host == 5 ? SEVERITY_WARN : SEVERITY_INFO);
	cluster.now += 3 * DAY;
	rounds(1);
	assert_int_equal(node_note_severity(&cluster.table.nodes[5].note), SEVERITY_INFO);
}

static void drained_hosts_vouch_for_a_switch_that_reboots_and_are_vouched_for(void **state)
{
	start(6, "");
	for (size_t host = 2; host < 6; host++)
		cluster_set_reason(host, "OS update");
	break_cables(1, 1, CABLE_NARROW);
	rounds(2);
	break_cables(1, 1, CABLE_SOUND);
	for (int reboot = 0; reboot < 3; reboot++) {
		bounce(0, 5, 1);
		rounds(1);
	}
	rounds(2);
	assert_string_equal(drained(), "n1");
	assert_int_equal(cluster.table.nodes[1].ours.code, CODE_NARROW);
	for_each_node(node, &cluster.table)
		assert_int_equal(node->note.finding_count, 0);
	rounds(6);
	assert_string_equal(drained(), "");
}

static void drained_hosts_take_turns_to_compare_their_losses(void **state)
{
	start(2000, "");
	for (size_t host = 0; host < cluster.count; host++) {
		cluster_set_reason(host, "OS update");
		text_format(cluster.hosts[host].history.adapters->ports->remote.name, LABEL_SIZE, "own-%zu", host);
	}
	bounce(0, 1999, 3);
	for (int round = 0; round < 4; round++) {
		cluster.table_loads = 0;
		rounds(1);
		assert_in_range(cluster.table_loads, 0, 600);
	}
}

static void losses_during_planned_work_vouch_for_nobody(void **state)
{
	start(3, "");
	cluster.table.nodes[1].maintenance = cluster.table.nodes[2].maintenance = true;
	bounce(0, 2, 3);
	rounds(3);
	assert_string_equal(drained(), "n0");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLUSTER_TEST(three_reboots_between_two_checks_do_not_drain_the_first_node_to_see_them),
		CLUSTER_TEST(nor_do_reboots_while_the_controller_is_away),
		CLUSTER_TEST(nor_does_an_admin_who_then_overwrites_every_comment),
		CLUSTER_TEST(a_switch_that_stays_away_long_enough_to_drain_its_nodes_leaves_no_flap),
		CLUSTER_TEST(losses_are_shared_only_with_the_same_two_nodes),
		CLUSTER_TEST(a_witness_is_another_host_on_the_same_switch_whatever_its_state_now),
		CLUSTER_TEST(cables_that_flap_by_themselves_excuse_no_other),
		CLUSTER_TEST(five_losses_in_a_week_warn_unless_shared_and_cost_few_tables),
		CLUSTER_TEST(drained_hosts_vouch_for_a_switch_that_reboots_and_are_vouched_for),
		CLUSTER_TEST(drained_hosts_take_turns_to_compare_their_losses),
		CLUSTER_TEST(losses_during_planned_work_vouch_for_nobody),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
