/* The rules that need a memory, and what that memory outlasts. */
#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "state/history_file.h"

/* A node with one port that has been seen healthy. */
static struct port *known_port(struct node *node)
{
	struct port *port = node_add(node);

	assert_string_equal(node_check(node, 0), "ok");
	return port;
}

static const char *count(struct node *node, enum counter counter, int64_t more, int64_t later)
{
	node->snapshot.ports[0].counters[counter] += more;
	return node_check(node, later);
}

static void three_losses_in_an_hour_fail_until_the_hour_is_over(void **state)
{
	struct node *node = *state;

	known_port(node);
	assert_string_equal(count(node, COUNTER_LINK_DOWNED, 2, 10 * MINUTE), "ok");
	assert_string_equal(count(node, COUNTER_LINK_DOWNED, 1, 10 * MINUTE), "fail flap mlx5_0:1");
	assert_string_equal(node_check(node, 39 * MINUTE), "fail flap mlx5_0:1");
	assert_string_equal(node_check(node, 2 * MINUTE), "ok");
}

static void five_losses_in_a_day_fail(void **state)
{
	struct node *node = *state;

	known_port(node);
	for (int loss = 1; loss < 5; loss++)
		assert_string_equal(count(node, COUNTER_LINK_DOWNED, 1, 4 * HOUR), "ok");
	assert_string_equal(count(node, COUNTER_LINK_DOWNED, 1, 4 * HOUR), "fail flap mlx5_0:1");
}

static void losses_of_unknown_age_are_not_held_against_a_link(void **state)
{
	struct node *node = *state;

	known_port(node);
	assert_string_equal(count(node, COUNTER_LINK_DOWNED, 20, 30 * DAY), "ok");
}

static void reboots_are_no_losses_but_do_not_hide_real_ones(void **state)
{
	struct node *node = *state;

	known_port(node);
	for (int boot = 0; boot < 6; boot++) {
		node_reboot(node);
		assert_string_equal(count(node, COUNTER_LINK_DOWNED, 3 + boot, 0), "ok");
	}
	count(node, COUNTER_LINK_DOWNED, 2, MINUTE);
	node_reboot(node);
	node_check(node, 0);
	assert_string_equal(count(node, COUNTER_LINK_DOWNED, 1, MINUTE), "fail flap mlx5_0:1");
}

static void symbol_errors_are_judged_by_the_links_rate_over_five_minutes(void **state)
{
	struct node *node = *state;

	known_port(node);
	assert_string_equal(count(node, COUNTER_SYMBOL, 1440, 4 * MINUTE), "ok");
	assert_string_equal(count(node, COUNTER_SYMBOL, 0, MINUTE),
			    "warn errors mlx5_0:1"); /* 1e-12 of an hour's */
	assert_string_equal(count(node, COUNTER_SYMBOL, 2, SECOND), "fail errors mlx5_0:1");
}

static void hourly_limits_are_not_scaled_up_from_a_short_look(void **state)
{
	static const struct {
		enum counter counter;
		int64_t limit;
		const char *verdict;
	} limits[] = {
		{ COUNTER_INTEGRITY, 10, "fail errors mlx5_0:1" },
		{ COUNTER_OVERRUN, 10, "fail errors mlx5_0:1" },
		{ COUNTER_RECOVERY, 10, "warn errors mlx5_0:1" },
		{ COUNTER_RECEIVE, 1000, "warn errors mlx5_0:1" },
	};
	struct node *node = *state;

	known_port(node);
	for (size_t i = 0; i < sizeof(limits) / sizeof(limits[0]); i++) {
		assert_string_equal(count(node, limits[i].counter, limits[i].limit - 1, 5 * MINUTE), "ok");
		assert_string_equal(count(node, limits[i].counter, 1, 5 * MINUTE), limits[i].verdict);
		assert_string_equal(node_check(node, 2 * HOUR), "ok");
	}
}

static void omni_paths_replays_are_no_errors(void **state)
{
	struct node *node = *state;

	node_adapter(node, known_port(node))->family = FAMILY_OMNI_PATH;
	assert_string_equal(count(node, COUNTER_INTEGRITY, 14, 10 * MINUTE), "ok");
}

static void the_burst_of_a_reseated_cable_is_no_error_rate(void **state)
{
	struct node *node = *state;

	known_port(node)->counters[COUNTER_LINK_DOWNED]++;
	assert_string_equal(count(node, COUNTER_SYMBOL, 60000, 10 * MINUTE), "ok");
	assert_string_equal(node_check(node, 10 * MINUTE), "ok");
}

static void counters_that_are_reset_or_unreadable_start_afresh(void **state)
{
	struct node *node = *state;
	struct port *port = node_add(node);

	port->counters[COUNTER_SYMBOL] = 9000;
	port->counters[COUNTER_LINK_DOWNED] = 40;
	node_check(node, 0);
	port->counters[COUNTER_SYMBOL] = port->counters[COUNTER_LINK_DOWNED] = COUNTER_UNREAD;
	assert_string_equal(node_check(node, 10 * MINUTE), "ok");
	port->counters[COUNTER_SYMBOL] = 9000;
	port->counters[COUNTER_LINK_DOWNED] = 40;
	assert_string_equal(node_check(node, 10 * MINUTE), "ok");
	memset(port->counters, 0, sizeof(port->counters));
	assert_string_equal(node_check(node, 10 * MINUTE), "ok");
	assert_string_equal(count(node, COUNTER_SYMBOL, 5000, 10 * MINUTE), "fail errors mlx5_0:1");
}

static void a_saturated_counter_is_a_note_whatever_the_config(void **state)
{
	struct node *node = *state;

	node_add(node)->counters[COUNTER_SYMBOL] = 65535;
	node_configure(node, "Fail=errors");
	node_check(node, 0);
	assert_string_equal(node_check(node, HOUR), "ok");
	assert_has(node->verdict.findings[0].message, "symbol_error stuck at 65535");
}

static void losses_follow_their_card_and_end_with_it(void **state)
{
	struct node *node = *state;
	struct port *port = known_port(node);
	struct adapter *adapter = node_adapter(node, port);

	count(node, COUNTER_LINK_DOWNED, 3, MINUTE);
	text_copy(adapter->name, NAME_SIZE, "ibp1s0");
	text_copy(port->name, NAME_SIZE, "ibp1s0:1");
	text_copy(adapter->pci, PCI_SIZE, "0000:99:00.0");
	assert_string_equal(node_check(node, MINUTE), "fail flap ibp1s0:1");
	text_copy(adapter->guid, GUID_SIZE, "0002:c903:0000:aaaa");
	assert_string_equal(node_check(node, MINUTE), "ok");
}

static void a_port_is_remembered_through_a_rename_and_a_reboot(void **state)
{
	struct node *node = *state;
	struct port *port = known_port(node);

	node_reboot(node);
	text_copy(node_adapter(node, port)->name, NAME_SIZE, "ibp1s0");
	text_copy(port->name, NAME_SIZE, "ibp1s0:1");
	assert_string_equal(node_check(node, 0), "ok");
	port->state = STATE_DOWN;
	assert_string_equal(node_check(node, 0), "fail down ibp1s0:1");
}

static void a_card_at_a_new_address_keeps_its_past(void **state)
{
	struct node *node = *state;
	struct port *port = known_port(node);

	text_copy(node_adapter(node, port)->pci, PCI_SIZE, "0000:99:00.0");
	port->rate = rate_of(4, SPEED_HDR);
	assert_string_equal(node_check(node, 0), "warn slow mlx5_0:1");
	assert_int_equal(node->history.adapter_count, 1);
}

static void a_replacement_card_starts_clean_in_any_slot(void **state)
{
	struct node *node = *state;
	struct port *port = known_port(node);

	text_copy(node_adapter(node, port)->guid, GUID_SIZE, "0002:c903:0000:aaaa");
	port->rate = rate_of(4, SPEED_HDR);
	assert_string_equal(count(node, COUNTER_LINK_DOWNED, 9, MINUTE), "ok");
	text_copy(node_adapter(node, port)->guid, GUID_SIZE, "0002:c903:0000:bbbb");
	text_copy(node_adapter(node, port)->pci, PCI_SIZE, "0000:99:00.0");
	assert_string_equal(node_check(node, MINUTE), "ok");
}

static void a_slower_rate_becomes_the_usual_one_after_a_week(void **state)
{
	struct node *node = *state;

	known_port(node)->rate = rate_of(4, SPEED_HDR);
	assert_string_equal(node_check(node, 6 * DAY), "warn slow mlx5_0:1");
	assert_string_equal(node_check(node, 2 * DAY), "ok");
}

static void a_cured_phantom_is_not_a_port_that_went_down(void **state)
{
	struct node *node = *state;

	node_add(node);
	struct port *second = node_add_port(node);
	second->layer = LAYER_ETHERNET;
	node_check(node, 0);
	second->layer = LAYER_INFINIBAND;
	second->state = STATE_DOWN;
	assert_string_equal(node_check(node, MINUTE), "ok");
}

static void a_gone_adapter_fails_until_it_is_ignored_forgotten_or_forgiven(void **state)
{
	struct node *node = *state;

	known_port(node);
	for (int way = 0; way < 3; way++) {
		known_port(node);
		node_remove_last(node);
		assert_string_equal(node_check(node, 30 * DAY), "fail absent mlx5_1");
		if (way == 0)
			assert_int_equal(history_forget(&node->history, "0000:02:00.0"), 1);
		else if (way == 1)
			history_forgive(&node->history);
		else
			node_configure(node, "Ignore=mlx5_1");
		assert_string_equal(node_check(node, 0), "ok");
	}
}

static void forgetting_accepts_a_pulled_cable_until_it_is_back(void **state)
{
	struct node *node = *state;

	known_port(node);
	struct port *port = known_port(node);
	port->state = STATE_DOWN;
	port->lid = 9;
	node_check(node, 0);
	history_forgive(&node->history);
	assert_string_equal(node_check(node, 0), "fail down mlx5_1:1");
	history_forget(&node->history, "mlx5_1:1");
	assert_string_equal(node_check(node, 0), "ok");
	port->state = STATE_ACTIVE;
	node_check(node, 0);
	port->state = STATE_DOWN;
	assert_string_equal(node_check(node, 0), "fail down mlx5_1:1");
}

static void only_the_same_read_stuck_for_a_minute_fails(void **state)
{
	struct node *node = *state;
	struct port *port = known_port(node);
	char *reading = node_adapter(node, port)->reading;

	port->state = STATE_UNREAD;
	text_copy(node->snapshot.trouble, sizeof(node->snapshot.trouble), "the probe ran out of time");
	text_copy(reading, NAME_SIZE, "ports/1/state");
	assert_string_equal(node_check(node, HOUR), "unknown hung mlx5_0");
	text_copy(reading, NAME_SIZE, "ports/1/rate");
	assert_string_equal(node_check(node, HOUR), "unknown hung mlx5_0");
	assert_string_equal(node_check(node, 59 * SECOND), "unknown hung mlx5_0");
	assert_string_equal(node_check(node, SECOND), "fail hung mlx5_0");
	node_configure(node, "Off=hung");
	assert_string_equal(node_check(node, SECOND), "unknown hung mlx5_0");
	node_configure(node, "");
	node_reboot(node);
	assert_string_equal(node_check(node, HOUR), "unknown hung mlx5_0");
}

static void a_year_of_trouble_stays_small_and_reads_back_the_same(void **state)
{
	struct node *node = *state;
	struct history copy = { 0 };
	struct error error;
	size_t length, again_length;

	dice_seed(1);
	known_port(node);
	for (int64_t passed = 0; passed < 365 * DAY; passed += 3 * MINUTE) {
		count(node, dice_one_in(40) ? COUNTER_LINK_DOWNED : COUNTER_RECEIVE, 1, 3 * MINUTE);
		event_log_expire(&node->history.log, passed / SECOND, node->history.lifetime.now);
	}
	char *text = format_render(&history_file_format, &node->history, &length), *parsed = strdup(text);
	assert_true(length > 100 && length < 5000);
	assert_int_equal(format_parse(&history_file_format, parsed, length, &copy, &error), LOAD_OK);
	char *again = format_render(&history_file_format, &copy, &again_length);
	assert_string_equal(again, text);

	for (size_t cut = 0; cut < length; cut++) {
		text_format(parsed, length + 1, "%.*s", (int)cut, text);
		history_clear(&copy);
		assert_int_equal(format_parse(&history_file_format, parsed, cut, &copy, &error), LOAD_DAMAGED);
	}
	history_clear(&copy);
	free(text);
	free(parsed);
	free(again);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		NODE_TEST(three_losses_in_an_hour_fail_until_the_hour_is_over),
		NODE_TEST(five_losses_in_a_day_fail),
		NODE_TEST(losses_of_unknown_age_are_not_held_against_a_link),
		NODE_TEST(reboots_are_no_losses_but_do_not_hide_real_ones),
		NODE_TEST(symbol_errors_are_judged_by_the_links_rate_over_five_minutes),
		NODE_TEST(hourly_limits_are_not_scaled_up_from_a_short_look),
		NODE_TEST(omni_paths_replays_are_no_errors),
		NODE_TEST(the_burst_of_a_reseated_cable_is_no_error_rate),
		NODE_TEST(counters_that_are_reset_or_unreadable_start_afresh),
		NODE_TEST(a_saturated_counter_is_a_note_whatever_the_config),
		NODE_TEST(losses_follow_their_card_and_end_with_it),
		NODE_TEST(a_port_is_remembered_through_a_rename_and_a_reboot),
		NODE_TEST(a_card_at_a_new_address_keeps_its_past),
		NODE_TEST(a_replacement_card_starts_clean_in_any_slot),
		NODE_TEST(a_slower_rate_becomes_the_usual_one_after_a_week),
		NODE_TEST(a_cured_phantom_is_not_a_port_that_went_down),
		NODE_TEST(a_gone_adapter_fails_until_it_is_ignored_forgotten_or_forgiven),
		NODE_TEST(forgetting_accepts_a_pulled_cable_until_it_is_back),
		NODE_TEST(only_the_same_read_stuck_for_a_minute_fails),
		NODE_TEST(a_year_of_trouble_stays_small_and_reads_back_the_same),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
