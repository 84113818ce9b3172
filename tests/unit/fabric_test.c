/* What the simulator cannot show: newer speeds, hostile bytes, and watches that take minutes. */
#include <infiniband/mad.h>
#include <string.h>

#include "cli/fabric/sweep_rules.h"
#include "fixture.h"

#define ONE_LANE 1
#define FOUR_LANES 2
#define TWO_LANES 16

/* One switch with a host on port 1, swept twice. */
struct watch {
	struct subnet *sweeps[2];
	struct subnet_port *at_switch, *at_host; /* in the second sweep */
	struct config config;
	struct fault fault;
};

static void describe(struct subnet_node *node, const char *text)
{
	char description[IB_SMP_DATA_SIZE] = "";

	text_copy(description, sizeof(description), text);
	subnet_describe(node, (uint8_t *)description);
}

static int watch_setup(void **state)
{
	static struct watch watch;

	for (int i = 0; i < 2; i++) {
		struct subnet *subnet = watch.sweeps[i] = subnet_new();
		struct subnet_node *leaf = subnet_add(
			subnet, (struct node_info){ .guid = 1, .kind = NODE_SWITCH, .port_count = 3 }, NULL);
		struct subnet_node *host = subnet_add(
			subnet,
			(struct node_info){ .guid = 2, .kind = NODE_ADAPTER, .model = CONNECTX_7, .port_count = 1 },
			NULL);

		describe(host, "n1 mlx5_0");
		subnet->sm = TEST_PASSED;
		subnet->taken = DAY + 5 * MINUTE * i;
		watch.at_switch = &leaf->ports[1];
		watch.at_host = &host->ports[1];
		watch.at_switch->peer = watch.at_host;
		watch.at_host->peer = watch.at_switch;
		watch.at_switch->has_counters = watch.at_host->has_counters = true;
		watch.at_switch->info = watch.at_host->info =
			(struct port_info){ .state = STATE_ACTIVE,
					    .rate = link_rate(4, SPEED_NDR),
					    .widths = ONE_LANE | TWO_LANES | FOUR_LANES };
	}
	config_init(&watch.config);
	*state = &watch;
	return 0;
}

static int watch_teardown(void **state)
{
	struct watch *watch = *state;

	subnet_free(watch->sweeps[0]);
	subnet_free(watch->sweeps[1]);
	return 0;
}

static enum severity judge(struct watch *watch)
{
	struct sweep_verdict verdict = { .before = watch->sweeps[0], .subnet = watch->sweeps[1] };

	assert_false(sweep_judge_link(&verdict, watch->at_host, &watch->config, &watch->fault));
	sweep_judge_link(&verdict, watch->at_switch, &watch->config, &watch->fault);
	return watch->fault.severity;
}

/* 400 Gb/s for an hour is 1.44e15 bits. */
static void a_watch_holds_either_end_to_the_bit_error_rate(void **state)
{
	struct watch *watch = *state;

	watch->at_host->counters[COUNTER_SYMBOL] = 14;
	assert_int_equal(judge(watch), SEVERITY_OFF);
	watch->at_host->counters[COUNTER_SYMBOL] = 1440;
	assert_int_equal(judge(watch), SEVERITY_WARN);
	watch->at_switch->counters[COUNTER_SYMBOL] = 1441;
	assert_int_equal(judge(watch), SEVERITY_FAIL);
	assert_has(watch->fault.message, "had 1441 symbol errors at the switch in 5m");
	assert_string_equal(sweep_host(&watch->fault), "n1");
	assert_null(watch->fault.why_not_drain);
}

static void a_watch_obeys_the_sites_limits_for_errors(void **state)
{
	struct watch *watch = *state;

	watch->at_host->counters[COUNTER_SYMBOL] = 1441;
	watch->config.limits.bit_error_rate = 1e-9;
	assert_int_equal(judge(watch), SEVERITY_OFF);
	watch->at_host->counters[COUNTER_OVERRUN] = 2;
	assert_int_equal(judge(watch), SEVERITY_OFF);
	watch->config.limits.errors_per_hour = 2;
	assert_int_equal(judge(watch), SEVERITY_FAIL);
}

static void a_flap_is_shared_if_two_other_hosts_had_enough_of_its_losses(void **state)
{
	struct watch *watch = *state;
	struct sweep_verdict verdict = { .before = watch->sweeps[0], .subnet = watch->sweeps[1] };
	struct subnet_port *ports = watch->at_switch->node->ports;

	watch->at_switch->counters[COUNTER_LINK_DOWNED] = 5;
	assert_int_equal(judge(watch), SEVERITY_FAIL);
	for (unsigned number = 2; number <= 3; number++) {
		struct node_info host = { .guid = 1 + number, .kind = NODE_ADAPTER, .port_count = 1 };

		ports[number].peer = subnet_add(watch->sweeps[1], host, NULL)->ports + 1;
		ports[number].has_counters = watch->sweeps[0]->ports[number].has_counters = true;
		ports[number].counters[COUNTER_LINK_DOWNED] = number;
	}
	assert_false(sweep_flap_is_shared(&verdict, &watch->fault));
	ports[2].counters[COUNTER_LINK_DOWNED] = 3;
	assert_true(sweep_flap_is_shared(&verdict, &watch->fault));
	describe(ports[2].peer->node, "n1 mlx5_1");
	assert_false(sweep_flap_is_shared(&verdict, &watch->fault));
}

static void the_burst_of_a_replugged_cable_is_no_fault_at_either_end(void **state)
{
	struct watch *watch = *state;

	watch->at_host->counters[COUNTER_SYMBOL] = 9000;
	watch->at_switch->counters[COUNTER_LINK_DOWNED] = 1;
	assert_int_equal(judge(watch), SEVERITY_OFF);
}

static void a_saturated_counter_stays_a_note_under_fail(void **state)
{
	struct watch *watch = *state;

	watch->sweeps[0]->ports[1].counters[COUNTER_SYMBOL] = watch->at_switch->counters[COUNTER_SYMBOL] = 65535;
	watch->config.codes[CODE_ERRORS].moved = true;
	watch->config.codes[CODE_ERRORS].to = SEVERITY_FAIL;
	assert_int_equal(judge(watch), SEVERITY_INFO);
}

static void two_lanes_are_sound_only_where_an_end_is_split(void **state)
{
	struct watch *watch = *state;

	watch->at_switch->info.rate = watch->at_host->info.rate = link_rate(2, SPEED_NDR);
	assert_int_equal(judge(watch), SEVERITY_WARN);
	watch->at_switch->info.widths = ONE_LANE | TWO_LANES;
	assert_int_equal(judge(watch), SEVERITY_OFF);
}

static void sdr_is_slow_on_a_modern_card(void **state)
{
	struct watch *watch = *state;

	watch->at_switch->info.rate = watch->at_host->info.rate = link_rate(4, SPEED_SDR);
	assert_int_equal(judge(watch), SEVERITY_WARN);
	assert_int_equal(watch->fault.code, CODE_SLOW);
}

static void a_switch_port_that_was_not_read_is_not_taken_for_empty(void **state)
{
	struct watch *watch = *state;

	watch->at_switch->node->ports[0].info.state = STATE_ACTIVE;
	watch->at_switch = &watch->at_switch->node->ports[2];
	assert_int_equal(judge(watch), SEVERITY_UNKNOWN);
	watch->at_switch->info.state = STATE_DOWN;
	assert_int_equal(judge(watch), SEVERITY_OFF);
}

static void a_speed_counts_only_where_the_port_says_it_has_that_field(void **state)
{
	uint8_t answer[IB_SMP_DATA_SIZE] = { [56] = 0x20 };

	mad_set_field(answer, 0, IB_PORT_STATE_F, STATE_ACTIVE);
	mad_set_field(answer, 0, IB_PORT_LINK_WIDTH_ACTIVE_F, TWO_LANES);
	mad_set_field(answer, 0, IB_PORT_LINK_SPEED_ACTIVE_F, 4);
	mad_set_field(answer, 0, IB_PORT_LINK_SPEED_EXT_ACTIVE_F, 8);
	assert_string_equal(link_rate_text(decode_port(answer, decode_abilities(answer)).rate).text,
			    "2X QDR 20 Gb/s");
	mad_set_field(answer, 0, IB_PORT_CAPMASK_F, 0xc000);
	assert_string_equal(link_rate_text(decode_port(answer, decode_abilities(answer)).rate).text,
			    "2X NDR 200 Gb/s");
	mad_set_field(answer, 0, IB_PORT_CAPMASK2_F, 0x800);
	assert_string_equal(link_rate_text(decode_port(answer, decode_abilities(answer)).rate).text,
			    "2X XDR 400 Gb/s");
}

static void any_description_gives_a_clean_name_and_a_plain_host(void **state)
{
	static const char likely[] = "n1; \"[,]\n\\";

	dice_seed(5);
	for (int round = 0; round < 5000; round++) {
		struct subnet_node node = { .info.kind = NODE_ADAPTER };
		uint8_t description[IB_SMP_DATA_SIZE];

		for (size_t i = 0; i < sizeof(description); i++)
			description[i] =
				(uint8_t)(dice_one_in(8) ? dice_below(256)
							 : (unsigned)likely[dice_below(sizeof(likely) - 1)]);
		subnet_describe(&node, description);
		assert_true(node.name[0]);
		for (const char *letter = node.name; *letter; letter++)
			assert_true(*letter >= ' ' && *letter <= '~' && *letter != ';');
		assert_null(strpbrk(node.host, " \"[,]\\"));
		assert_null(strpbrk(node.device, " \"[,]\\"));
	}
}

/* A check at which the fabric says this, if anything. */
static const char *check_with_query(struct node *node, int64_t later, struct port_query query)
{
	node->queries[0] = query;
	return node_check(node, later);
}

static void a_silent_manager_is_remembered_for_an_hour_and_not_past_a_reboot(void **state)
{
	const struct port_query silent = { .answered = true, .sm = TEST_FAILED, .sm_lid = 1 }, none = { 0 };
	struct node *node = *state;

	node_add(node);
	assert_string_equal(check_with_query(node, MINUTE, silent), "warn no-sm mlx5_0:1");
	assert_string_equal(check_with_query(node, 59 * MINUTE, none), "warn no-sm mlx5_0:1");
	assert_string_equal(check_with_query(node, 2 * MINUTE, none), "ok");
	check_with_query(node, MINUTE, silent);
	node_reboot(node);
	assert_string_equal(check_with_query(node, MINUTE, none), "ok");
}

static void a_recabled_port_is_not_held_to_its_old_switch_port(void **state)
{
	struct port_query query = {
		.answered = true, .remote = { "leaf-01", 3 }, .has_counters = true, .enabled_lanes = 4
	};
	struct node *node = *state;
	struct port *port = node_add(node);

	check_with_query(node, MINUTE, query);
	query.remote.port = 4;
	query.counters[COUNTER_SYMBOL] = 9000;
	assert_string_equal(check_with_query(node, 10 * MINUTE, query), "ok");

	port->rate = link_rate(2, SPEED_XDR);
	assert_string_equal(check_with_query(node, MINUTE, (struct port_query){ 0 }), "warn narrow mlx5_0:1");
	port->counters[COUNTER_LINK_DOWNED]++;
	assert_string_equal(check_with_query(node, MINUTE, (struct port_query){ 0 }), "ok");
}

static void a_resume_forgives_the_errors_at_the_switch(void **state)
{
	struct port_query query = { .answered = true, .remote = { "leaf-01", 3 }, .has_counters = true };
	struct node *node = *state;

	node_add(node);
	check_with_query(node, MINUTE, query);
	query.counters[COUNTER_SYMBOL] = 9000;
	assert_string_equal(check_with_query(node, 10 * MINUTE, query), "fail errors mlx5_0:1");
	history_forgive(&node->history);
	assert_string_equal(check_with_query(node, MINUTE, query), "ok");
}

#define WATCH_TEST(function) cmocka_unit_test_setup_teardown(function, watch_setup, watch_teardown)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WATCH_TEST(a_watch_holds_either_end_to_the_bit_error_rate),
		WATCH_TEST(a_watch_obeys_the_sites_limits_for_errors),
		WATCH_TEST(a_flap_is_shared_if_two_other_hosts_had_enough_of_its_losses),
		WATCH_TEST(the_burst_of_a_replugged_cable_is_no_fault_at_either_end),
		WATCH_TEST(a_saturated_counter_stays_a_note_under_fail),
		WATCH_TEST(two_lanes_are_sound_only_where_an_end_is_split),
		WATCH_TEST(sdr_is_slow_on_a_modern_card),
		WATCH_TEST(a_switch_port_that_was_not_read_is_not_taken_for_empty),
		cmocka_unit_test(a_speed_counts_only_where_the_port_says_it_has_that_field),
		cmocka_unit_test(any_description_gives_a_clean_name_and_a_plain_host),
		NODE_TEST(a_silent_manager_is_remembered_for_an_hour_and_not_past_a_reboot),
		NODE_TEST(a_recabled_port_is_not_held_to_its_old_switch_port),
		NODE_TEST(a_resume_forgives_the_errors_at_the_switch),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
