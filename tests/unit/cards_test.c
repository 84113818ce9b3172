/* Worn counters, and cards that differ from their neighbours. */
#include "fixture.h"

static const char *read_counter(struct node *node, enum counter counter, int64_t value, int64_t later)
{
	node->snapshot.ports[0].counters[counter] = value;
	return node_check(node, later);
}

static void a_four_bit_counter_that_runs_into_its_ceiling_has_passed_its_limit(void **state)
{
	struct node *node = *state;

	node_add(node);
	assert_string_equal(read_counter(node, COUNTER_INTEGRITY, 6, 0), "ok");
	assert_string_equal(read_counter(node, COUNTER_INTEGRITY, 14, 400 * SECOND), "ok");
	assert_string_equal(read_counter(node, COUNTER_INTEGRITY, 15, 400 * SECOND), "fail errors mlx5_0:1");
	assert_has(node->verdict.findings[0].message, "before the counter stuck");
}

static void a_ceiling_that_a_link_loss_explains_or_that_is_old_is_a_note(void **state)
{
	struct node *node = *state;
	struct port *port = node_add(node);

	assert_string_equal(read_counter(node, COUNTER_OVERRUN, 15, 0), "ok");
	assert_string_equal(node_check(node, HOUR), "ok");
	port->counters[COUNTER_LINK_DOWNED] = 1;
	assert_string_equal(read_counter(node, COUNTER_SYMBOL, 65535, 400 * SECOND), "ok");
	assert_string_equal(node_check(node, 400 * SECOND), "ok");
	assert_has(node->verdict.findings[0].message, "stuck at");
}

static void a_thousand_symbol_errors_an_hour_warn_after_error_correction(void **state)
{
	struct node *node = *state;

	node_add(node);
	assert_string_equal(read_counter(node, COUNTER_SYMBOL, 0, 0), "ok");
	for (int64_t look = 1; look <= 12; look++)
		assert_string_equal(read_counter(node, COUNTER_SYMBOL, 90 * look, 301 * SECOND),
				    "warn errors mlx5_0:1");
}

static void a_small_burst_before_hdr_is_held_to_the_whole_hour(void **state)
{
	struct node *node = *state;

	node_add(node)->rate = rate_of(4, SPEED_QDR);
	assert_string_equal(read_counter(node, COUNTER_SYMBOL, 0, 0), "ok");
	assert_string_equal(read_counter(node, COUNTER_SYMBOL, 144, 301 * SECOND), "ok");
	assert_string_equal(read_counter(node, COUNTER_SYMBOL, 145, MINUTE), "fail errors mlx5_0:1");
}

static void carrier_losses_flap_but_not_those_of_another_network_device(void **state)
{
	struct node *node = *state;
	struct port *port = node_add(node);

	port->layer = LAYER_ETHERNET;
	text_copy(port->netdev, sizeof(port->netdev), "eth0");
	node_configure(node, "Ports=1");
	assert_string_equal(read_counter(node, COUNTER_LINK_DOWNED, 1, 0), "ok");
	text_copy(port->netdev, sizeof(port->netdev), "bond0");
	assert_string_equal(read_counter(node, COUNTER_LINK_DOWNED, 9, MINUTE), "ok");
	assert_string_equal(read_counter(node, COUNTER_LINK_DOWNED, 12, MINUTE), "fail flap mlx5_0:1");
}

static void add_card(struct node *node, const char *firmware)
{
	struct adapter *card = node_adapter(node, node_add(node));

	text_copy(card->board, LABEL_SIZE, "MT_0000000838");
	text_copy(card->firmware, LABEL_SIZE, firmware);
}

static void firmware_is_compared_number_by_number_within_its_series(void **state)
{
	struct node *node = *state;

	add_card(node, "28.9.1000");
	node_configure(node, "Firmware=2.42.5000,20.43.1,28.9.0900");
	assert_string_equal(node_check(node, 0), "ok");
	node_configure(node, "Firmware=28.10.1");
	assert_string_equal(node_check(node, 0), "warn firmware mlx5_0");
}

static void the_card_whose_firmware_is_rarest_is_the_one_named(void **state)
{
	struct node *node = *state;

	add_card(node, "28.43.1014");
	add_card(node, "28.41.1000");
	add_card(node, "28.41.1000");
	assert_string_equal(node_check(node, 0), "ok");
	assert_int_equal(node->verdict.finding_count, 1);
	assert_string_equal(node->verdict.findings[0].subject, "mlx5_0");
	node_configure(node, "Warn=firmware");
	assert_string_equal(node_check(node, 0), "warn firmware mlx5_0");
	node_configure(node, "Firmware=28.39.1000 Fail=firmware");
	assert_string_equal(node_check(node, 0), "ok");
}

static void a_provider_check_that_ran_out_of_time_is_not_ok(void **state)
{
	struct node *node = *state;

	node_add(node);
	node->snapshot.providers_in_doubt = true;
	assert_has(node_check(node, 0), "unknown unreadable");
	node_configure(node, "Off=verbs");
	assert_string_equal(node_check(node, 0), "ok");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		NODE_TEST(a_four_bit_counter_that_runs_into_its_ceiling_has_passed_its_limit),
		NODE_TEST(a_ceiling_that_a_link_loss_explains_or_that_is_old_is_a_note),
		NODE_TEST(a_thousand_symbol_errors_an_hour_warn_after_error_correction),
		NODE_TEST(a_small_burst_before_hdr_is_held_to_the_whole_hour),
		NODE_TEST(carrier_losses_flap_but_not_those_of_another_network_device),
		NODE_TEST(firmware_is_compared_number_by_number_within_its_series),
		NODE_TEST(the_card_whose_firmware_is_rarest_is_the_one_named),
		NODE_TEST(a_provider_check_that_ran_out_of_time_is_not_ok),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
