/* What the rules and the steering promise, held over many seeded random nodes. */
#include <string.h>

#include "fixture.h"

#define SEEDS 400

static void clear_node(struct node *node)
{
	history_clear(&node->history);
	node->snapshot.adapter_count = node->snapshot.port_count = 0;
}

/* Rails that work, beside whatever else a healthy node may have, and a config that is true of it. */
static void make_healthy_node(struct node *node)
{
	struct rate rate = rate_of(dice_one_in(3) ? 2 : 4, SPEED_DDR + dice_below(SPEED_XDR - SPEED_DDR + 1));
	unsigned rails = 1 + dice_below(8);
	char config[128] = "";

	clear_node(node);
	for (unsigned i = 0; i < rails; i++)
		node_add(node)->rate = rate;
	for (unsigned others = dice_below(5); others > 0; others--) {
		struct port *port = dice_one_in(2) ? node_add(node) : node_add_port(node);

		port->layer = LAYER_INFINIBAND + dice_below(3);
		port->role = dice_one_in(4) ? ROLE_JUDGED + dice_below(4) : ROLE_JUDGED;
		port->state = port->layer == LAYER_INFINIBAND || dice_one_in(2) ? STATE_DOWN : STATE_ACTIVE;
		port->rate = rate_of(1, SPEED_SDR + dice_below(9));
		port->lacks_ip = port->layer == LAYER_ETHERNET && dice_one_in(2);
	}
	if (dice_one_in(2))
		text_format(config, sizeof(config), "Ports=%u Rate=%g\n", 1 + dice_below(rails),
			    (double)rate.mbps / 1000);
	node_configure(node, config);
}

static void spoil_a_reading(struct port *port)
{
	switch (dice_below(4)) {
	case 0:
		port->state = STATE_UNREAD;
		/* fall through */
	case 1:
		port->rate = (struct rate){ 0 };
		break;
	case 2:
		port->layer = LAYER_UNREAD;
		break;
	default:
		port->counters[dice_below(COUNTER_COUNT)] = COUNTER_UNREAD;
	}
}

static void a_healthy_node_never_fails_however_little_can_be_read(void **state)
{
	struct node *node = *state;
	struct port truth[16];

	for (unsigned seed = 0; seed < SEEDS; seed++) {
		dice_seed(seed);
		make_healthy_node(node);
		for (int look = 0; look < 20; look++) {
			if (dice_one_in(6))
				node_reboot(node);
			node->snapshot.ports[0].counters[COUNTER_RECEIVE] += dice_below(5);
			assert_string_equal(node_check(node, dice_below(2 * HOUR)), "ok");

			memcpy(truth, node->snapshot.ports, sizeof(truth));
			for (unsigned i = 0; i < node->snapshot.port_count; i++)
				if (dice_one_in(3))
					spoil_a_reading(&node->snapshot.ports[i]);
			node_check(node, dice_below(HOUR));
			assert_int_not_equal(node->verdict.severity, SEVERITY_FAIL);
			memcpy(node->snapshot.ports, truth, sizeof(truth));
		}
	}
}

static void break_a_port(struct port *port)
{
	port->state = STATE_DOWN + dice_below(4);
	port->lid = dice_below(2);
	port->rate = rate_of(dice_one_in(2) ? 1 : 4, SPEED_SDR + dice_below(9));
	port->counters[dice_below(COUNTER_COUNT)] += dice_below(12);
}

static void every_complaint_says_what_was_expected_and_no_list_leaves_no_port(void **state)
{
	struct node *node = *state;
	unsigned complaints = 0;

	for (unsigned seed = 0; seed < SEEDS * 5; seed++) {
		unsigned left = 0, avoided = 0;

		dice_seed(seed);
		make_healthy_node(node);
		node_check(node, 0);
		for (unsigned i = 0; i < node->snapshot.port_count; i++)
			if (dice_one_in(3))
				break_a_port(&node->snapshot.ports[i]);
		if (dice_one_in(4))
			node_remove_last(node);
		node_check(node, 10 * MINUTE);
		for_each_finding(finding, &node->verdict) {
			if (finding->severity > SEVERITY_INFO) {
				assert_has(finding->message, ", expected ");
				complaints++;
			}
		}
		for (unsigned i = 0; i < node->snapshot.port_count; i++) {
			avoided += node->steering.avoid[i];
			left += !node->steering.avoid[i] && snapshot_is_live(&node->snapshot.ports[i]);
		}
		assert_true(avoided == 0 || left > 0);
	}
	assert_true(complaints > SEEDS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		NODE_TEST(a_healthy_node_never_fails_however_little_can_be_read),
		NODE_TEST(every_complaint_says_what_was_expected_and_no_list_leaves_no_port),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
