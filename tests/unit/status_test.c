/* What `status` and `report` make of many nodes' notes and of many drains. */
#include "admin/status.h"

#include <json-c/json.h>
#include <stdlib.h>
#include <string.h>

#include "admin/downtime.h"
#include "fixture.h"
#include "util/macros.h"

#define NOW INT64_C(1800000000)
#define NODES 40
#define SEEDS 100
#define DOWN "ib:down mlx5_0:1 is DOWN"

static struct phrase names[NODES];
static struct node_note notes[NODES];
static struct noted_node nodes[NODES];
static const struct node_notes all = { nodes, NODES };
static char config_text[256];
static struct config_file config;
static struct cluster_view view;
static struct status status;

static int forget(void **state)
{
	status_free(&status);
	cluster_view_free(&view);
	config_file_free(&config);
	status = (struct status){ 0 };
	view = (struct cluster_view){ 0 };
	config = (struct config_file){ .path = "conf" };
	for (unsigned i = 0; i < NODES; i++) {
		text_format(names[i].text, sizeof(names[i].text), "n%u", i);
		notes[i] = (struct node_note){ .severity = SEVERITY_NOTE };
		nodes[i] = (struct noted_node){
			.name = names[i].text, .host = names[i].text, .reason = "", .note = &notes[i]
		};
	}
	return 0;
}

static void build(const char *text, const char *chosen)
{
	struct error error;

	text_copy(config_text, sizeof(config_text), text);
	assert_int_equal(config_file_parse(&config, config_text, strlen(text), &error), 0);
	assert_int_equal(cluster_view_build(&view, &all, &config, NOW, &error), 0);
	assert_int_equal(status_build(&status, &view, chosen, NOTE_EVENT_LIFE, &error), 0);
}

static void observe(unsigned first, unsigned last)
{
	for (unsigned i = first; i <= last; i++)
		notes[i] = (struct node_note){ .severity = SEVERITY_FAIL,
					       .summary = DOWN,
					       .withheld = WITHHELD_OBSERVE };
}

static void lose(unsigned node, int64_t count)
{
	notes[node].events[notes[node].event_count++] = (struct link_event){ .port = "mlx5_0:1",
									     .count = count,
									     .after = NOW - 120,
									     .before = NOW,
									     .remote = { "leaf", node + 1, 6 } };
}

static void each_cap_holds_for_its_own_nodes(void **state)
{
	observe(0, 29);
	build("Action=observe\nNodeName=n[0-9] MaxDrained=1\nNodeName=n[10-19] MaxDrained=30%\nNodeName=n[20-29] "
	      "MaxDrained=0",
	      NULL);
	assert_int_equal(status.observed.drains, 1 + 3);
	assert_false(status.observed.at_most || status.observed.config_differs);
}

static void drains_under_one_cap_use_up_a_wider_one(void **state)
{
	observe(0, 19);
	build("Action=observe MaxDrained=5\nNodeName=n[0-9] MaxDrained=3", "n[10-39]");
	assert_int_equal(status.observed.drains, 5 - 3);
}

static void the_default_cap_is_a_share_of_the_nodes_that_are_on(void **state)
{
	observe(0, 9);
	for (unsigned i = 30; i < NODES; i++)
		nodes[i].state.powered_down = true;
	build("", NULL);
	assert_int_equal(status.observed.drains, 3);
	assert_true(status.observed.at_most && status.observed.config_differs);
}

static void an_outage_of_a_switch_and_maintenance_would_drain_nobody(void **state)
{
	observe(0, 5);
	for (unsigned i = 0; i < 4; i++)
		lose(i, 1);
	nodes[4].state.maintenance = true;
	build("Action=observe MaxDrained=100%", NULL);
	assert_int_equal(status.counts[STANDING_FAILING], 5);
	assert_int_equal(status.counts[STANDING_WOULD_DRAIN], 1);
	assert_int_equal(status.observed.drains, 1);
}

static void a_bad_cable_stands_out_of_a_fabric_event(void **state)
{
	for (unsigned i = 0; i < 5; i++)
		lose(i, i == 2 ? 4 : 1);
	build("", NULL);
	assert_int_equal(view.shared_count, 1);
	assert_string_equal(view.shared->nodes.list, "n[0-4]");
	assert_int_equal(status.link_count, 1);
	assert_string_equal(status.links->latest->node->name, "n2");
	assert_int_equal(status.links->total, 3);
}

/* Pieces of our reasons in any order, as admins, slurmdbd and switches' names may leave them. */
static void roll_text(char *text, size_t size)
{
	static const char *const pieces[] = { "ib:", "flap ",  "mlx5_0:1 ",   "node ", "; switch ", "leaf",
					      ";",   " port ", " [ib-check]", "7",     "%s\"",	    DOWN };

	text_copy(text, size, dice_below(2) ? "ib:flap " : "");
	for (unsigned count = dice_below(4) ? dice_below(8) : 200; count > 0; count--)
		text_append(text, size, "%s", pieces[dice_below(ARRAY_SIZE(pieces))]);
}

static void roll_node(struct noted_node *node, struct node_note *note, char reason[REASON_SIZE])
{
	roll_text(node->reason = reason, REASON_SIZE);
	node->drained = dice_below(3) == 0;
	node->down = dice_below(8) == 0;
	if (node->drained)
		node->state.drained_by = reason_parse(reason, &node->state.reason) ? BY_US : BY_ADMIN;
	note->severity = SEVERITY_NOTE + dice_below(4);
	note->withheld = dice_below(WITHHELD_COUNT);
	roll_text(note->summary, sizeof(note->summary));
	for (unsigned count = dice_below(NOTE_MAX_EVENTS + 1); note->event_count < count;) {
		int64_t before = NOW - dice_below(10) * DAY / SECOND;

		note->events[note->event_count++] = (struct link_event){
			.kind = dice_below(2) ? EVENT_LOSS : dice_below(EVENT_KIND_COUNT),
			.cause = dice_below(CAUSE_COUNT),
			.count = dice_below(3),
			.after = before - dice_below(600),
			.before = before,
			.remote = { { (char)('a' + dice_below(3)) }, dice_below(9), dice_below(9) },
		};
	}
}

static void any_notes_put_each_node_in_one_group_and_lose_no_event(void **state)
{
	static char reasons[NODES][REASON_SIZE];

	for (unsigned seed = 0; seed < SEEDS; seed++) {
		size_t grouped = 0, recent = 0, size;
		char *text;

		forget(state);
		dice_seed(seed);
		for (unsigned i = 0; i < NODES; i++) {
			roll_node(&nodes[i], &notes[i], reasons[i]);
			for (unsigned j = 0; j < notes[i].event_count; j++)
				recent += notes[i].events[j].before >= NOW - 7 * DAY / SECOND;
		}
		build("Action=observe", seed % 2 ? "all" : NULL);
		for (size_t i = 0; i < status.group_count; i++)
			grouped += status.groups[i].nodes.count;
		assert_int_equal(grouped, status.member_count);
		assert_true(status.observed.drains <= status.counts[STANDING_WOULD_DRAIN]);

		FILE *out = open_memstream(&text, &size);

		status_print_json(&status, out);
		fflush(out);
		struct json_object *root = json_tokener_parse(text);

		assert_int_equal(json_object_array_length(json_object_object_get(root, "events")), recent);
		json_object_put(root);
		status_print(&status, &(struct painter){ .out = out });
		fclose(out);
		assert_non_null(strstr(text, "\n40 nodes: "));
		free(text);
	}
}

/* Each node is out of service for some of twelve hours, of which the period is the last eight. */
static void hours_lost_are_those_from_our_reason_until_the_node_is_back(void **state)
{
	static struct node_event events[NODES * 12];

	for (unsigned seed = 0; seed < SEEDS; seed++) {
		int64_t hours = 0, by_link = 0;
		struct downtime downtime;
		struct error error;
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
		assert_int_equal(downtime_tally(&downtime, events, count, 4 * 3600, 12 * 3600, &error), 0);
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
		cmocka_unit_test_setup(each_cap_holds_for_its_own_nodes, forget),
		cmocka_unit_test_setup(drains_under_one_cap_use_up_a_wider_one, forget),
		cmocka_unit_test_setup(the_default_cap_is_a_share_of_the_nodes_that_are_on, forget),
		cmocka_unit_test_setup(an_outage_of_a_switch_and_maintenance_would_drain_nobody, forget),
		cmocka_unit_test_setup(a_bad_cable_stands_out_of_a_fabric_event, forget),
		cmocka_unit_test(any_notes_put_each_node_in_one_group_and_lose_no_event),
		cmocka_unit_test(hours_lost_are_those_from_our_reason_until_the_node_is_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
