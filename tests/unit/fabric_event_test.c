/* Which losses are the fabric's. */
#include "cli/view/fabric_event.h"

#include <stdlib.h>

#include "fixture.h"

#define NOON 1800000000
#define INTERVAL 120
#define NODES 256
#define SEEDS 200

static struct loss_list list;
static struct phrase names[NODES];

static int forget(void **state)
{
	list.count = 0;
	return 0;
}

/* A loss of the node's first rail. `hosts` is how many its switch has, or 0 where that is not known. */
static struct node_loss *lose(unsigned node, unsigned hosts, int64_t found_at, int64_t count)
{
	struct link_event event = {
		.port = "mlx5_0:1", .count = count, .after = found_at - INTERVAL, .before = found_at
	};

	if (hosts) {
		event.remote = (struct remote_port){ .port = node % hosts + 1, .hosts = hosts };
		text_format(event.remote.name, LABEL_SIZE, "leaf-%u", node / hosts);
	}
	text_format(names[node].text, sizeof(names[node].text), "n%u", node);
	return fabric_event_add(&list, names[node].text, names[node].text, &event);
}

static void half_of_a_switch_is_not_most_of_it_whatever_the_cap(void **state)
{
	for (unsigned node = 4; node < 12; node++)
		lose(node, 8, NOON, 1);
	assert_int_equal(fabric_event_find(&list, 1), 0);
	lose(3, 8, NOON + INTERVAL, 1);
	assert_int_equal(fabric_event_find(&list, 100), 1);
	assert_int_equal(list.items[0].shared, 1);
	assert_int_equal(list.items[4].shared, 0);
}

static void without_a_switch_it_takes_more_hosts_than_the_cap_and_at_least_two(void **state)
{
	lose(0, 0, NOON, 1);
	assert_int_equal(fabric_event_find(&list, 0), 0);
	lose(1, 0, NOON, 1);
	lose(2, 0, NOON + 3600, 1);
	assert_int_equal(fabric_event_find(&list, 2), 0);
	assert_int_equal(fabric_event_find(&list, 1), 1);
	assert_int_equal(list.items[2].fabric_event, 0);
}

static void one_host_is_no_fabric_however_many_nodes_and_rails_it_has(void **state)
{
	for (unsigned node = 0; node < 8; node++)
		lose(node, node < 4 ? 4 : 0, NOON, 3)->host = "one";
	assert_int_equal(fabric_event_find(&list, 1), 0);
}

static void one_note_cannot_change_the_size_of_a_switch(void **state)
{
	for (unsigned node = 0; node < 3; node++)
		lose(node, 4, NOON, 1);
	for (unsigned i = 0; i < 12; i++)
		lose(3, 4, NOON, 1)->event.remote.hosts = UINT8_MAX;
	assert_int_equal(fabric_event_find(&list, 100), 1);
}

/* A switch is rebooted some times, and each host sees that at its own checks. One of them also has a bad cable. */
static void a_switch_s_reboots_are_all_excused_and_a_bad_cable_s_losses_never(void **state)
{
	for (unsigned seed = 0; seed < SEEDS; seed++) {
		dice_seed(seed);
		unsigned hosts = 4 + dice_below(60), known = dice_one_in(2) ? hosts : 0, bad = dice_below(hosts);
		unsigned reboots = 1 + dice_below(4), apart = dice_below(1800), extra = 1 + dice_below(5);
		int64_t own[NODES] = { 0 };

		list.count = 0;
		for (unsigned node = 0; node < hosts; node++) {
			for (unsigned reboot = 0; reboot < reboots; reboot++)
				lose(node, known, NOON + reboot * apart + dice_below(INTERVAL), 1);
			if (node == bad)
				lose(node, known, NOON + dice_below(7200), extra);
		}
		int found = fabric_event_find(&list, 2);

		assert_true(found >= 1 && found <= (int)reboots);
		for (const struct node_loss *loss = list.items; loss < list.items + list.count; loss++)
			own[text_id(loss->node + 1)] += loss->event.count - loss->shared;
		for (unsigned node = 0; node < hosts; node++)
			assert_int_equal(own[node], node == bad ? extra : 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(half_of_a_switch_is_not_most_of_it_whatever_the_cap, forget),
		cmocka_unit_test_setup(without_a_switch_it_takes_more_hosts_than_the_cap_and_at_least_two, forget),
		cmocka_unit_test_setup(one_host_is_no_fabric_however_many_nodes_and_rails_it_has, forget),
		cmocka_unit_test_setup(one_note_cannot_change_the_size_of_a_switch, forget),
		cmocka_unit_test(a_switch_s_reboots_are_all_excused_and_a_bad_cable_s_losses_never),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	free(list.items);
	return failed;
}
