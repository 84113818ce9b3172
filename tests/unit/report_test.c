/* What `report` makes of many drains. */
#include "cli/report/downtime.h"
#include "fixture.h"
#include "util/array.h"

#define NODES 40
#define SEEDS 100
#define DOWN "ib:down mlx5_0:1 is DOWN"

static struct node_event down_event(const char *node, const char *leaf, int64_t start, int64_t end)
{
	struct node_event event = { .start = start, .end = end };

	text_copy(event.node, sizeof(event.node), node);
	text_format(event.reason, sizeof(event.reason), DOWN "; switch %s port 1 [ib-check]", leaf);
	return event;
}

static void a_report_blames_the_switch_for_an_outage_and_leaves_out_withdrawn_drains(void **state)
{
	const struct node_event events[] = {
		down_event("n1", "dead", 1000, 9000),	down_event("n2", "dead", 1100, 9000),
		down_event("n3", "dead", 1200, 9100),	down_event("n4", "dead", 8000, 9000),
		down_event("n4", "dead", 20000, 20100), down_event("n5", "dead", 1200, 1203),
		down_event("n6", "worn", 1000, 0),	down_event("n7", "worn", 3000, 0),
		down_event("n8", "worn", 5000, 40000),	down_event("n9", "worn", 31000, 0),
	};
	struct downtime downtime;

	downtime_tally(&downtime, events, ARRAY_SIZE(events), (struct period){ 0, 30000 }, NULL);
	const struct downtime_tally *total = downtime.tables[BY_NOTHING].rows;

	assert_int_equal(total->drains, 8);
	assert_int_equal(total->outages, 1);
	assert_int_equal(total->outage_drains, 4);
	assert_int_equal(total->repairs, 5);
	assert_int_equal(total->repair_seconds, 7900);
	assert_int_equal(downtime.tables[BY_LINK].count, 4);
	downtime_free(&downtime);
}

/* Each node is out of service for some of twelve hours, of which the period is the last eight. */
static void hours_lost_are_those_from_our_reason_until_the_node_is_back(void **state)
{
	static struct node_event events[NODES * 12];

	for (unsigned seed = 0; seed < SEEDS; seed++) {
		int64_t hours = 0, by_link = 0;
		struct downtime downtime;
		size_t count = 0;
		bool ours = false;

		dice_seed(seed);
		for (unsigned slot = 0; slot < ARRAY_SIZE(events); slot++) {
			int64_t hour = slot % 12, state_of_node = dice_below(3);

			ours = state_of_node == 1 || (state_of_node == 2 && ours && hour > 0);
			hours += ours && hour >= 4;
			if (state_of_node == 0)
				continue;
			events[count] = (struct node_event){ .start = 3600 * hour,
							     .end = hour == 11 ? 0 : 3600 * (hour + 1) };
			text_format(events[count].node, NODE_NAME_SIZE, "n%u", slot / 12);
			text_format(events[count++].reason, NODE_EVENT_REASON_SIZE,
				    state_of_node == 1 ? "ib:flap mlx5_%u:1 flaps [ib-check]" : "ticket %u",
				    dice_below(2));
		}
		downtime_tally(&downtime, events, count, (struct period){ 4 * 3600, 12 * 3600 }, NULL);
		for (size_t i = 0; i < downtime.tables[BY_LINK].count; i++)
			by_link += downtime.tables[BY_LINK].rows[i].seconds;
		assert_int_equal(downtime.tables[BY_NOTHING].rows->seconds, 3600 * hours);
		assert_int_equal(by_link, 3600 * hours);
		downtime_free(&downtime);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_report_blames_the_switch_for_an_outage_and_leaves_out_withdrawn_drains),
		cmocka_unit_test(hours_lost_are_those_from_our_reason_until_the_node_is_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
