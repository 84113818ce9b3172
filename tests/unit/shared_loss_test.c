/* Which losses are shared, as `status` finds them in the nodes' notes. drain_test.c has the rule at work in drains.
 */
#include "cli/view/cluster_view.h"

#include "fixture.h"

#define NOON INT64_C(1800000000)
#define HOUR_SECONDS INT64_C(3600)
#define INTERVAL 120
#define NODES 512
#define MOST_EVENTS 8
#define SEEDS 200

static struct phrase names[NODES];
static struct link_event events[NODES][MOST_EVENTS];
static struct slurm_node nodes[NODES];
static const struct node_table table = { nodes, NODES, NULL };
static struct cluster_view view;

static int forget(void **state)
{
	cluster_view_free(&view);
	view = (struct cluster_view){ 0 };
	for (unsigned i = 0; i < NODES; i++) {
		text_format(names[i].text, sizeof(names[i].text), "n%u", i);
		nodes[i] = (struct slurm_node){ .name = names[i].text,
						.host = names[i].text,
						.note.events = events[i] };
	}
	return 0;
}

/* A loss of the node's first rail. `hosts` is how many its switch has, or 0 where the switch is not known. */
static struct link_event *lose(unsigned node, unsigned hosts, int64_t found_at, int64_t count)
{
	struct link_event *event = &events[node][nodes[node].note.event_count++];

	for (; event > events[node] && event[-1].before > found_at; event--)
		event[0] = event[-1];
	*event = (struct link_event){
		.port = "mlx5_0:1", .count = count, .after = found_at - INTERVAL, .before = found_at
	};
	if (hosts) {
		event->remote = (struct remote_port){ .port = node % hosts + 1, .hosts = hosts };
		text_format(event->remote.name, LABEL_SIZE, "leaf-%u", node / hosts);
	}
	return event;
}

static size_t count_fabric_events(void)
{
	cluster_view_free(&view);
	cluster_view_build(&view, &table, NULL, NOON + DAY / SECOND);
	return view.shared_count;
}

static int64_t own_losses(unsigned node)
{
	int64_t own = 0;

	for (unsigned i = 0; i < nodes[node].note.event_count; i++)
		own += cluster_view_event(&view, &nodes[node], i)->own_count;
	return own;
}

static void it_takes_two_other_hosts_of_the_same_switch(void **state)
{
	for (unsigned node = 6; node < 10; node++)
		lose(node, 8, NOON, 1);
	assert_int_equal(count_fabric_events(), 0);
	lose(3, 8, NOON + INTERVAL, 1);
	assert_int_equal(count_fabric_events(), 1);
	assert_string_equal(view.shared[0]->nodes.list, "n[3,6-7]");
	assert_int_equal(own_losses(8), 1);
}

static void a_switch_that_is_not_known_may_be_any(void **state)
{
	lose(0, 8, NOON, 1);
	lose(1, 8, NOON, 1);
	lose(400, 0, NOON, 1);
	lose(401, 0, NOON + HOUR_SECONDS, 1);
	count_fabric_events();
	assert_int_equal(own_losses(0) + own_losses(1) + own_losses(400), 0);
	assert_int_equal(own_losses(401), 1);
}

static void two_hosts_are_no_fabric_however_many_nodes_and_rails_they_have(void **state)
{
	for (unsigned node = 0; node < 8; node++) {
		nodes[node].host = node % 2 ? "one" : "other";
		lose(node, node < 4 ? 4 : 0, NOON, 3);
		lose(node, 0, NOON, 3)->port[5] = '1';
	}
	assert_int_equal(count_fabric_events(), 0);
}

static void a_loss_minutes_after_a_fabric_event_is_the_nodes_own(void **state)
{
	for (unsigned node = 0; node < 6; node++)
		lose(node, 8, NOON, 1);
	lose(6, 8, NOON + INTERVAL + 60, 1);
	assert_int_equal(count_fabric_events(), 1);
	assert_int_equal(own_losses(6), 1);
}

static void a_bad_cable_is_not_excused_by_other_hosts_each_time(void **state)
{
	for (unsigned time = 0; time < 6; time++) {
		lose(0, 0, NOON + time * HOUR_SECONDS, 1);
		lose(1 + 2 * time, 0, NOON + time * HOUR_SECONDS, 1);
		lose(2 + 2 * time, 0, NOON + time * HOUR_SECONDS, 1);
	}
	count_fabric_events();
	assert_int_equal(own_losses(0), 5);
}

/* The hosts of one leaf are far apart in the node table, and also have a reboot of that leaf in common. */
static void an_outage_of_the_whole_cluster_is_nobodys_own(void **state)
{
	for (unsigned hosts = 0; hosts <= 4; hosts += 4) {
		forget(state);
		dice_seed(1);
		for (unsigned node = 0; node < NODES; node++) {
			lose(node, hosts, NOON + dice_below(INTERVAL), 1);
			if (!hosts && node % 128 == 0)
				lose(node, hosts, NOON - HOUR_SECONDS, 1);
		}
		assert_int_equal(count_fabric_events(), hosts ? NODES / hosts : 2);
		for (unsigned node = 0; node < NODES; node++)
			assert_int_equal(own_losses(node), 0);
	}
}

static void a_host_that_was_long_unchecked_does_not_join_two_events(void **state)
{
	for (unsigned node = 0; node < 3; node++) {
		lose(node, 8, NOON, 1);
		lose(node, 8, NOON + HOUR_SECONDS, 1);
	}
	lose(3, 8, NOON + HOUR_SECONDS, 2)->after = NOON - HOUR_SECONDS;
	assert_int_equal(count_fabric_events(), 2);
}

/* A switch is rebooted some times, and each host sees that at its own checks. One of them also has a bad cable. */
static void a_switch_s_reboots_are_all_shared_and_a_bad_cable_s_losses_never(void **state)
{
	for (unsigned seed = 0; seed < SEEDS; seed++) {
		dice_seed(seed);
		unsigned hosts = 4 + dice_below(60), known = dice_one_in(2) ? hosts : 0, bad = dice_below(hosts);
		unsigned reboots = 1 + dice_below(4), apart = dice_below(1800), extra = 1 + dice_below(5);

		forget(state);
		for (unsigned node = 0; node < hosts; node++) {
			for (unsigned reboot = 0; reboot < reboots; reboot++)
				lose(node, known, NOON + reboot * apart + dice_below(INTERVAL), 1);
			if (node == bad)
				lose(node, known, NOON + dice_below(7200), extra);
		}
		assert_in_range(count_fabric_events(), 1, reboots);
		for (unsigned node = 0; node < hosts; node++)
			assert_int_equal(own_losses(node), node == bad ? extra : 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(it_takes_two_other_hosts_of_the_same_switch, forget),
		cmocka_unit_test_setup(a_switch_that_is_not_known_may_be_any, forget),
		cmocka_unit_test_setup(two_hosts_are_no_fabric_however_many_nodes_and_rails_they_have, forget),
		cmocka_unit_test_setup(a_loss_minutes_after_a_fabric_event_is_the_nodes_own, forget),
		cmocka_unit_test_setup(a_bad_cable_is_not_excused_by_other_hosts_each_time, forget),
		cmocka_unit_test(an_outage_of_the_whole_cluster_is_nobodys_own),
		cmocka_unit_test_setup(a_host_that_was_long_unchecked_does_not_join_two_events, forget),
		cmocka_unit_test(a_switch_s_reboots_are_all_shared_and_a_bad_cable_s_losses_never),
	};

	return cmocka_run_group_tests(tests, NULL, forget);
}
