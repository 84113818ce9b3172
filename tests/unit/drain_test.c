/* The drain rule, case by case, on a simulated cluster. weeks_test.c has it at random. */
#include "drain/max_drained.h"
#include "fixture.h"
#include "simulation.h"
#include "util/array.h"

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

static unsigned drain_count(void)
{
	unsigned count = 0;

	for_each_node(node, &cluster.table)
		count += node->drained_by == BY_US;
	return count;
}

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
		NODE_TEST(errors_on_one_rail_are_the_reason_although_another_is_down),
		NODE_TEST(a_lost_rail_is_a_lost_fabric_only_if_it_leaves_too_few),
		NODE_TEST(a_port_that_was_never_cabled_is_not_lost_but_one_in_an_older_history_is),
		cmocka_unit_test_teardown(nodes_that_lose_their_fabric_are_all_drained_with_no_table_and_all_return,
					  stop),
		cmocka_unit_test_teardown(a_wrong_ports_line_on_every_node_stays_capped, stop),
		cmocka_unit_test_teardown(drains_for_a_lost_fabric_use_up_only_a_cap_that_the_site_has_set, stop),
		cmocka_unit_test_teardown(
			a_port_that_has_not_worked_for_a_week_is_counted_unless_it_was_drained_in_time, stop),
		cmocka_unit_test_teardown(a_cap_that_is_set_in_an_outage_gives_drains_back_in_turns, stop),
		cmocka_unit_test_teardown(
			a_drain_by_release_0_2_is_counted_until_its_node_says_that_the_fabric_is_lost, stop),
		cmocka_unit_test_teardown(a_node_that_only_observes_is_not_drained_for_a_lost_fabric, stop),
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
		cmocka_unit_test_teardown(a_witness_is_another_host_on_the_same_switch_whatever_its_state_now,
					  stop),
		cmocka_unit_test_teardown(cables_that_flap_by_themselves_excuse_no_other, stop),
		cmocka_unit_test_teardown(drains_for_a_link_that_is_down_never_wait_for_an_admin, stop),
		cmocka_unit_test_teardown(stamps_are_renewed_once_a_day_and_spread_over_it, stop),
		cmocka_unit_test_teardown(the_week_has_each_failure_and_drain_and_how_it_ended, stop),
		cmocka_unit_test_teardown(only_a_job_that_no_check_followed_meets_a_reboot, stop),
		cmocka_unit_test_teardown(the_week_outlasts_a_lost_disk_and_an_absent_controller, stop),
		cmocka_unit_test_teardown(a_drain_that_is_kept_back_is_remembered_with_its_cause, stop),
		cmocka_unit_test_teardown(five_losses_in_a_week_warn_unless_shared_and_cost_few_tables, stop),
		cmocka_unit_test_teardown(drained_hosts_vouch_for_a_switch_that_reboots_and_are_vouched_for, stop),
		cmocka_unit_test_teardown(drained_hosts_take_turns_to_compare_their_losses, stop),
		cmocka_unit_test_teardown(losses_during_planned_work_vouch_for_nobody, stop),
		cmocka_unit_test_teardown(a_drain_that_waits_carries_the_finding_that_makes_it_wait, stop),
		cmocka_unit_test_teardown(losses_that_are_not_yet_compared_make_no_drain_wait, stop),
		cmocka_unit_test_teardown(a_code_that_is_added_to_verify_holds_a_standing_drain, stop),
		cmocka_unit_test_teardown(a_drain_for_flap_tells_when_its_losses_are_old_enough, stop),
		cmocka_unit_test_teardown(a_third_drain_that_is_kept_back_would_have_waited_for_an_admin, stop),
		NODE_TEST(a_check_that_starts_over_after_loading_the_table_ends_without_a_drain),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
