/* What `status` makes of many nodes' notes. */
#include "cli/status/output.h"

#include <json-c/json.h>
#include <stdlib.h>
#include <string.h>

#include "cli/drained/drained.h"
#include "cli/explain/explain.h"
#include "fixture.h"
#include "util/array.h"

#define NOW INT64_C(1800000000)
#define NODES 40
#define MOST_EVENTS 12
#define SEEDS 100
#define DOWN "ib:down mlx5_0:1 is DOWN"

static struct phrase names[NODES];
static struct node_finding findings[NODES];
static struct link_event note_events[NODES][MOST_EVENTS];
static struct slurm_node nodes[NODES];
static const struct node_table all = { nodes, NODES, NULL };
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
		findings[i] = (struct node_finding){ CODE_DOWN, SEVERITY_FAIL, .subject = "mlx5_0:1",
						     .message = "is DOWN" };
		nodes[i] = (struct slurm_node){ .name = names[i].text,
						.host = names[i].text,
						.reason = "",
						.note_status = NOTE_READ,
						.note = { .stamp = { .version = "0.2.0", .checked = NOW },
							  .findings = &findings[i],
							  .events = note_events[i] } };
	}
	return 0;
}

static void build(const char *text, const char *chosen)
{
	struct error error;

	text_copy(config_text, sizeof(config_text), text);
	assert_int_equal(config_file_parse(&config, config_text, strlen(text), &error), 0);
	cluster_view_build(&view, &all, &config, NOW);
	assert_int_equal(cluster_view_choose(&view, chosen, (struct period){ 0, NOW }, &error), 0);
	status_build(&status, &view);
}

static void observe(unsigned first, unsigned last)
{
	for (unsigned i = first; i <= last; i++) {
		nodes[i].note.finding_count = 1;
		nodes[i].note.why_in_service = IN_SERVICE_OBSERVE;
	}
}

static void lose(unsigned node, int64_t count)
{
	nodes[node].note.events[nodes[node].note.event_count++] =
		(struct link_event){ .port = "mlx5_0:1",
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
		nodes[i].powered_down = true;
	build("", NULL);
	assert_int_equal(status.observed.drains, 3);
	assert_true(status.observed.at_most && status.observed.config_differs);
}

static void a_dead_switch_would_drain_its_nodes_but_not_under_maintenance(void **state)
{
	observe(0, 5);
	for (unsigned i = 0; i < 4; i++)
		lose(i, 1);
	nodes[4].maintenance = true;
	build("Action=observe MaxDrained=100%", NULL);
	assert_int_equal(status.counts[STATUS_FAILING], 1);
	assert_int_equal(status.counts[STATUS_WOULD_DRAIN], 5);
	assert_int_equal(status.observed.drains, 5);
}

static void a_resume_forgives_flaps_and_errors_before_the_next_check(void **state)
{
	static const enum code codes[] = { CODE_FLAP, CODE_ERRORS, CODE_NARROW, CODE_FLAP, CODE_FLAP };
	struct episode drain = { EPISODE_DRAIN, .from = NOW - 60 };

	for (unsigned i = 0; i < ARRAY_SIZE(codes); i++) {
		findings[i].code = codes[i];
		nodes[i].note.finding_count = 1;
		nodes[i].note.episodes = (struct episodes){ &drain, 1 };
	}
	nodes[3].note.episodes.count = 0;
	nodes[4].drained_by = BY_ADMIN;
	status_drop_forgiven(&(struct node_table){ nodes, NODES, NULL });
	build("", NULL);
	assert_string_equal(status.doubtful.list, "n[2-4]");
	assert_int_equal(status_of_node(&view, &nodes[0]).state, STATUS_SOUND);
	assert_int_equal(status.counts[STATUS_FAILING], 2);
}

static void a_bad_cable_stands_out_of_a_fabric_event(void **state)
{
	for (unsigned i = 0; i < 5; i++)
		lose(i, i == 2 ? 4 : 1);
	build("", NULL);
	assert_int_equal(view.shared_count, 1);
	assert_string_equal(view.shared[0]->nodes.list, "n[0-4]");
	assert_int_equal(status.link_count, 1);
	assert_string_equal(status.links->latest->node->name, "n2");
	assert_int_equal(status.links->total, 3);
}

static const struct status_node *member_of(unsigned node)
{
	for_each_in(member, status.members, status.member_count)
		if (member->node == &nodes[node])
			return member;
	fail_msg("n%u has nothing to tell", node);
	return NULL;
}

static void drain(unsigned node, const char *reason)
{
	nodes[node].reason = reason;
	nodes[node].drained_by = reason_parse(reason, &nodes[node].ours) ? BY_US : BY_ADMIN;
}

static void drop_note(unsigned node, enum note_status note_status)
{
	nodes[node].note_status = note_status;
	nodes[node].note.stamp = (struct stamp){ .checked = 0 };
}

static void a_node_without_a_fresh_stamp_is_unchecked(void **state)
{
	static const enum status_why whys[] = { WHY_NO_STAMP, WHY_NO_PLACE, WHY_OLD_RELEASE, WHY_STALE,
						WHY_NODE_DOWN };

	drop_note(0, NOTE_ABSENT);
	drop_note(1, NOTE_NO_PLACE);
	drop_note(2, NOTE_READ);
	nodes[3].note.stamp.checked = nodes[4].note.stamp.checked = NOW - STAMP_LIFE / SECOND - 1;
	nodes[4].busy = true;
	nodes[5].note.stamp.checked = NOW - STAMP_LIFE / SECOND;
	build("", NULL);
	assert_int_equal(status.counts[STATUS_UNCHECKED], ARRAY_SIZE(whys));
	for (unsigned i = 0; i < ARRAY_SIZE(whys); i++)
		assert_int_equal(member_of(i)->why, whys[i]);
	assert_int_equal(status_severity(&status), SEVERITY_UNKNOWN);
	assert_int_equal(status.kinds[TRAIT_VERSION].count, 2);
	assert_string_equal(status.kinds[TRAIT_VERSION].items[0].nodes.list, "n[3-39]");
	assert_string_equal(status.kinds[TRAIT_VERSION].items[1].name, "0.1.0");
}

static void nodes_that_are_off_or_unpublished_or_only_noted_are_no_alarm(void **state)
{
	drop_note(0, NOTE_ABSENT);
	nodes[0].powered_down = true;
	observe(1, 2);
	findings[2].severity = SEVERITY_INFO;
	build("NodeName=n1 Publish=no", NULL);
	assert_int_equal(member_of(0)->state, STATUS_POWERED_DOWN);
	assert_int_equal(member_of(1)->state, STATUS_UNPUBLISHED);
	assert_int_equal(member_of(2)->state, STATUS_INFO);
	assert_int_equal(status_severity(&status), SEVERITY_INFO);
	assert_string_equal(status.doubtful.list, "");
}

static void a_bad_config_is_not_taken_for_action_observe(void **state)
{
	observe(1, 1);
	nodes[0].note.stamp.has_bad_config = nodes[1].note.stamp.has_bad_config = true;
	build("", NULL);
	assert_int_equal(member_of(0)->state, STATUS_BAD_CONFIG);
	assert_int_equal(member_of(1)->state, STATUS_FAILING);
	assert_int_equal(member_of(1)->why, WHY_BAD_CONFIG);
}

static void a_bad_config_counts_although_its_node_is_listed_as_sound_again(void **state)
{
	drain(0, "INC-1 " DOWN " [ib-check] cable ordered");
	nodes[0].note.stamp.has_bad_config = true;
	build("", NULL);
	assert_int_equal(member_of(0)->state, STATUS_MENDED);
	assert_int_equal(status_severity(&status), SEVERITY_UNKNOWN);
}

static void an_annotated_node_is_sound_again_only_if_its_check_can_show_it(void **state)
{
	for (unsigned i = 0; i < 5; i++)
		drain(i, "INC-1 " DOWN " [ib-check] cable ordered");
	observe(1, 2);
	findings[2].severity = SEVERITY_WARN; /* as after a boot without a history */
	drop_note(3, NOTE_ABSENT);
	nodes[4].silent = true;
	drain(5, "ib:errors mlx5_0:1 has errors; resume by hand, as an idle link shows no errors [ib-check] INC-2");
	build("", NULL);
	assert_int_equal(member_of(0)->state, STATUS_MENDED);
	assert_int_equal(status.counts[STATUS_ANNOTATED], 5);
}

static void drained_lists_each_drain_that_status_counts_as_ours(void **state)
{
	char text[2000];
	FILE *out = fmemopen(text, sizeof(text), "w");

	drain(0, DOWN " [ib-check] cable ordered");
	drain(1, "INC-1 " DOWN " [ib-check]");
	drain(2, "ticket 4711");
	drain(3, "disk");
	nodes[0].note.finding_count = nodes[2].note.finding_count = 1;
	nodes[0].reason_time = nodes[1].reason_time = NOW - 60;
	build("", NULL);
	drained_print(&status, out);
	fclose(out);
	assert_string_equal(text,
			    "down, annotated: 1 node, n0\n"
			    "  n0    1m  " DOWN " [ib-check] cable ordered\n\n"
			    "down, sound again but drained: 1 node, n1\n"
			    "  n1    1m  INC-1 " DOWN " [ib-check]\n\n"
			    "2 nodes are drained by ib-check. For what to do, run \"ib-check explain down\".\n"
			    "An admin must resume the 2 nodes whose reason was annotated.\n"
			    "\"ib-check status\" also shows 1 failing node taken over by an admin's drain.\n");
}

static void an_annotation_does_not_make_a_fault_young(void **state)
{
	observe(0, 0);
	findings[0].since = NOW - 86400;
	drain(0, DOWN " [ib-check] cable ordered");
	nodes[0].reason_time = NOW - 60;
	build("", NULL);
	assert_int_equal(member_of(0)->since, NOW - 86400);
}

static void each_finding_is_given_once_and_that_of_the_drain_first(void **state)
{
	struct node_finding three[] = { { CODE_NARROW, SEVERITY_FAIL, .subject = "mlx5_1:1" },
					findings[0],
					{ CODE_PCIE, SEVERITY_WARN, .subject = "mlx5_2" } };

	nodes[0].note.findings = three;
	nodes[0].note.finding_count = ARRAY_SIZE(three);
	drain(0, DOWN " [ib-check]");
	build("", NULL);
	assert_int_equal(status_finding(member_of(0), 0)->code, CODE_DOWN);
	assert_int_equal(status_finding(member_of(0), 1)->code, CODE_NARROW);
	assert_int_equal(status_finding(member_of(0), 2)->code, CODE_PCIE);
	assert_null(status_finding(member_of(0), 3));
}

static void a_switch_is_dead_while_most_of_its_links_are_down_on_several_hosts(void **state)
{
	observe(0, 15);
	for (unsigned i = 0; i < 16; i++)
		findings[i].remote = (struct remote_port){ { (char)('a' + i / 4) }, i % 4 + 1, 7 };
	findings[4].code = CODE_NARROW;
	for (unsigned i = 8; i < 12; i++)
		nodes[i].host = "one";
	nodes[12].note.stamp.checked = NOW - 2 * DAY / SECOND;
	build("", "n[3-39]");
	assert_int_equal(status.dead.count, 1);
	assert_string_equal(status.dead.items->nodes.list, "n[0-3]");
	assert_non_null(status_dead_switch(&status, &findings[3]));
	assert_null(status_dead_switch(&status, &findings[5]));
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

static void roll_node(struct slurm_node *node, struct node_note *note, char reason[REASON_SIZE])
{
	roll_text(reason, REASON_SIZE);
	node->reason = reason;
	node->busy = dice_below(8) == 0;
	if (dice_below(3) == 0)
		node->drained_by = reason_parse(reason, &node->ours) ? BY_US : BY_ADMIN;
	note->finding_count = dice_below(2);
	note->findings->severity = SEVERITY_INFO + dice_below(4);
	note->why_in_service = dice_below(IN_SERVICE_COUNT);
	roll_text(note->findings->message, sizeof(note->findings->message));
	for (unsigned count = dice_below(MOST_EVENTS + 1); note->event_count < count;) {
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
			roll_node(&nodes[i], &nodes[i].note, reasons[i]);
			for (unsigned j = 0; j < nodes[i].note.event_count; j++)
				recent += nodes[i].note.events[j].before >= NOW - 7 * DAY / SECOND;
		}
		build("Action=observe", seed % 2 ? "all" : NULL);
		for (size_t i = 0; i < status.group_count; i++)
			grouped += status.groups[i].nodes.count;
		assert_int_equal(grouped, status.member_count);
		assert_true(status.observed.drains <= status.counts[STATUS_WOULD_DRAIN]);

		FILE *out = open_memstream(&text, &size);

		status_print_json(&status, out);
		fflush(out);
		struct json_object *root = json_tokener_parse(text);

		assert_int_equal(json_object_array_length(json_object_object_get(root, "events")), recent);
		json_object_put(root);
		status_print(&status, out);
		drained_print(&status, out);
		explain_nodes(&status, out);
		fclose(out);
		assert_non_null(strstr(text, "\n40 nodes: "));
		free(text);
	}
}

static void a_drain_that_was_kept_back_lasts_until_the_node_would_have_returned(void **state)
{
	struct episode failures[] = { { .from = NOW - 9000, .until = NOW - 8000 },
				      { .from = NOW - 7900, .until = NOW - 7000 },
				      { .from = NOW - 2000, .until = NOW - 1000 } };

	for (size_t i = 0; i < ARRAY_SIZE(failures); i++) {
		failures[i].why_in_service = IN_SERVICE_OBSERVE;
		failures[i].end = END_PASSED;
	}
	nodes[3].note.episodes = (struct episodes){ failures, ARRAY_SIZE(failures) };
	build("ResumeAfter=5m", NULL);
	assert_int_equal(status.kept_back_count, 1);
	assert_int_equal(status.kept_back->drains, 2);
	assert_int_equal(status.kept_back->seconds, 2000 + 300 + 1000 + 300);
}

static void a_switch_warns_from_its_third_shared_loss(void **state)
{
	for (int64_t losses = 2; losses <= 3; losses++) {
		forget(state);
		for (unsigned i = 0; i < 4; i++)
			lose(i, losses);
		build("", NULL);
		assert_int_equal(status_severity(&status), losses == 3 ? SEVERITY_WARN : SEVERITY_INFO);
	}
	assert_string_equal(status.unsteady.items->nodes.list, "n[0-3]");
}

static void a_note_is_listed_even_if_its_node_has_a_worse_finding(void **state)
{
	struct node_finding both[] = { { .code = CODE_PCIE, .severity = SEVERITY_WARN },
				       { .code = CODE_FIRMWARE, .severity = SEVERITY_INFO } };

	nodes[1].note.findings = both;
	nodes[1].note.finding_count = 2;
	nodes[2].note.findings = &both[1];
	nodes[2].note.finding_count = 1;
	build("", NULL);
	char text[2000];
	FILE *out = fmemopen(text, sizeof(text), "w");

	status_print(&status, out);
	fclose(out);
	assert_has(text, "  firmware: n2\n");
	assert_has(text, "Also noted, beside another finding\n  firmware: n1\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(each_cap_holds_for_its_own_nodes, forget),
		cmocka_unit_test_setup(drains_under_one_cap_use_up_a_wider_one, forget),
		cmocka_unit_test_setup(the_default_cap_is_a_share_of_the_nodes_that_are_on, forget),
		cmocka_unit_test_setup(a_dead_switch_would_drain_its_nodes_but_not_under_maintenance, forget),
		cmocka_unit_test_setup(a_resume_forgives_flaps_and_errors_before_the_next_check, forget),
		cmocka_unit_test_setup(a_bad_cable_stands_out_of_a_fabric_event, forget),
		cmocka_unit_test_setup(a_node_without_a_fresh_stamp_is_unchecked, forget),
		cmocka_unit_test_setup(nodes_that_are_off_or_unpublished_or_only_noted_are_no_alarm, forget),
		cmocka_unit_test_setup(a_bad_config_is_not_taken_for_action_observe, forget),
		cmocka_unit_test_setup(a_bad_config_counts_although_its_node_is_listed_as_sound_again, forget),
		cmocka_unit_test_setup(an_annotated_node_is_sound_again_only_if_its_check_can_show_it, forget),
		cmocka_unit_test_setup(drained_lists_each_drain_that_status_counts_as_ours, forget),
		cmocka_unit_test_setup(an_annotation_does_not_make_a_fault_young, forget),
		cmocka_unit_test_setup(each_finding_is_given_once_and_that_of_the_drain_first, forget),
		cmocka_unit_test_setup(a_switch_is_dead_while_most_of_its_links_are_down_on_several_hosts, forget),
		cmocka_unit_test(any_notes_put_each_node_in_one_group_and_lose_no_event),
		cmocka_unit_test_setup(a_drain_that_was_kept_back_lasts_until_the_node_would_have_returned, forget),
		cmocka_unit_test_setup(a_switch_warns_from_its_third_shared_loss, forget),
		cmocka_unit_test_setup(a_note_is_listed_even_if_its_node_has_a_worse_finding, forget),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
