/* What counts as a link event, and that each is found once. */
#include <string.h>

#include "fixture.h"

/* Checks the node two minutes on, and returns its events, with semicolons. */
static const char *events(struct node *node)
{
	static char all[4 * EVENT_TEXT_SIZE];
	char text[EVENT_TEXT_SIZE];

	node_check(node, 2 * MINUTE);
	all[0] = '\0';
	for_each_logged(logged, &node->history.log) {
		link_event_describe(&logged->event, "", text);
		if (logged->is_new)
			text_append(all, sizeof(all), "%s%s", all[0] ? "; " : "", text);
		logged->is_new = false;
	}
	return all;
}

static struct port *known_port(struct node *node)
{
	struct port *port = node_add(node);

	assert_string_equal(events(node), "");
	return port;
}

static void a_bounce_between_two_checks_is_a_loss(void **state)
{
	struct port *port = known_port(*state);

	port->counters[COUNTER_LINK_DOWNED] += 2;
	port->counters[COUNTER_SYMBOL] += 60000;
	assert_string_equal(events(*state), "mlx5_0:1 lost its link 2 times");
	assert_string_equal(events(*state), "");
}

static void a_link_that_stays_down_and_comes_back_is_one_loss(void **state)
{
	static const enum state firsts[] = { STATE_DOWN, STATE_INIT };
	struct port *port = known_port(*state);

	for (size_t i = 0; i < 2; i++) {
		port->state = firsts[i];
		assert_string_equal(events(*state), "mlx5_0:1 lost its link");
		assert_string_equal(events(*state), "");
		port->state = STATE_INIT;
		assert_string_equal(events(*state), "");
		port->state = STATE_ACTIVE;
		port->counters[COUNTER_LINK_DOWNED]++;
		assert_string_equal(events(*state), "");
	}
}

static void only_a_loss_that_the_counter_shows_is_a_flap(void **state)
{
	struct node *node = *state;
	struct port *port = known_port(node);

	for (int blip = 0; blip < 6; blip++) {
		port->state = STATE_INIT;
		node_check(node, MINUTE);
		port->state = STATE_ACTIVE;
		port->counters[COUNTER_LINK_DOWNED] += blip >= 3;
		assert_string_equal(node_check(node, MINUTE), blip < 5 ? "ok" : "fail flap mlx5_0:1");
	}
	assert_int_equal(node->history.log.count, 6);
}

static void a_boot_an_unused_port_and_a_cleared_counter_are_no_events(void **state)
{
	struct port *port = known_port(*state);

	node_add_port(*state)->state = STATE_DOWN;
	assert_string_equal(events(*state), "");
	node_reboot(*state);
	port->state = STATE_DOWN;
	assert_string_equal(events(*state), "");
	port->state = STATE_ACTIVE;
	port->counters[COUNTER_LINK_DOWNED] = 5;
	assert_string_equal(events(*state), "");
	port->counters[COUNTER_LINK_DOWNED] = 0;
	assert_string_equal(events(*state), "");
}

static void a_card_that_leaves_the_bus_loses_its_link(void **state)
{
	node_add(*state);
	known_port(*state);
	node_remove_last(*state);
	assert_string_equal(events(*state), "mlx5_1:1 lost its link");
	assert_string_equal(events(*state), "");
}

static void a_burst_is_an_hours_errors_between_two_checks(void **state)
{
	struct port *port = known_port(*state);

	port->counters[COUNTER_RECEIVE] += 999;
	assert_string_equal(events(*state), "");
	port->counters[COUNTER_RECEIVE] += 1000;
	assert_has(events(*state), "mlx5_0:1 had a burst of 1000 ");
}

static void retries_count_from_their_last_reading(void **state)
{
	struct port *port = known_port(*state);

	port->retries[RETRY_EXHAUSTED] = 1 + 40;
	assert_string_equal(events(*state), "");
	port->retries[RETRY_EXHAUSTED] = 0;
	assert_string_equal(events(*state), "");
	port->retries[RETRY_EXHAUSTED] = 1 + 43;
	assert_string_equal(events(*state), "mlx5_0:1 ran out of transport retries 3 times");
}

static void a_change_of_firmware_card_or_switch_port_is_an_event(void **state)
{
	struct node *node = *state;
	struct adapter *adapter = node_adapter(node, known_port(node));

	node->queries[0] = (struct port_query){ .answered = true, .remote = { "leaf-01", 3, 0 } };
	text_copy(adapter->firmware, sizeof(adapter->firmware), "28.40.1000");
	events(node);
	node->queries[0].remote.port = 4;
	assert_string_equal(events(node), "mlx5_0:1 was moved from leaf-01 port 3 (switch leaf-01 port 4)");
	node_reboot(node);
	text_copy(adapter->firmware, sizeof(adapter->firmware), "28.43.1014");
	assert_string_equal(events(node), "mlx5_0 got firmware 28.43.1014");
	text_copy(adapter->guid, sizeof(adapter->guid), "0000:0000:0000:0099");
	assert_string_equal(events(node), "mlx5_0 was replaced by the card with GUID 0000:0000:0000:0099");
	text_copy(adapter->pci, sizeof(adapter->pci), "0000:99:00.0");
	assert_string_equal(events(node), "");
}

static void errors_that_add_up_to_a_failure_are_one_burst(void **state)
{
	struct port *port = known_port(*state);

	for (int check = 1; check <= 8; check++) {
		port->counters[COUNTER_SYMBOL] += 400;
		assert_string_equal(events(*state), check == 4 ? "mlx5_0:1 had a burst of 400 symbol errors" : "");
	}
}

static void one_error_that_reaches_the_limit_is_not_called_a_burst(void **state)
{
	struct port *port = known_port(*state);

	port->counters[COUNTER_INTEGRITY] += 9;
	assert_string_equal(events(*state), "");
	port->counters[COUNTER_INTEGRITY]++;
	assert_string_equal(events(*state), "mlx5_0:1 had integrity errors (1 counted)");
	node_configure(*state, "ErrorsPerHour=1");
	port->counters[COUNTER_INTEGRITY] = 0;
	node_check(*state, 2 * HOUR);
	port->counters[COUNTER_INTEGRITY] = 1;
	node_check(*state, 10 * MINUTE);
	assert_has(((struct node *)*state)->verdict.findings->message, "had 1 integrity error in ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		NODE_TEST(a_bounce_between_two_checks_is_a_loss),
		NODE_TEST(a_link_that_stays_down_and_comes_back_is_one_loss),
		NODE_TEST(only_a_loss_that_the_counter_shows_is_a_flap),
		NODE_TEST(a_boot_an_unused_port_and_a_cleared_counter_are_no_events),
		NODE_TEST(a_card_that_leaves_the_bus_loses_its_link),
		NODE_TEST(a_burst_is_an_hours_errors_between_two_checks),
		NODE_TEST(errors_that_add_up_to_a_failure_are_one_burst),
		NODE_TEST(one_error_that_reaches_the_limit_is_not_called_a_burst),
		NODE_TEST(retries_count_from_their_last_reading),
		NODE_TEST(a_change_of_firmware_card_or_switch_port_is_an_event),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
