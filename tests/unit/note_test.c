/* The note in a node's comment, and the event log behind it. */
#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "model/node_comment.h"

#define NOON 1798286400

static struct link_event loss_at(int64_t before)
{
	return (struct link_event){ .port = "mlx5_3:1",
				    .count = 1,
				    .after = before - 120,
				    .before = before,
				    .remote = { "leaf, {3} [%41]", 2, 18 },
				    .jobs = { 7, 6 } };
}

static struct node_note failing_note(void)
{
	static struct node_finding findings[] = {
		{ CODE_DOWN,
		  SEVERITY_FAIL,
		  .since = NOON,
		  "mlx5_3:1",
		  "is DOWN, [a] {b} 5%",
		  { "leaf", 2, 18 },
		  "0000:04:00.0",
		  "28.1" },
		{ CODE_PCIE, SEVERITY_WARN, .since = NOON - 60, "mlx5_0", "is narrow", { "", 0, 0 }, "", "" },
	};
	static struct link_event event;

	event = loss_at(NOON);
	return (struct node_note){ .stamp = { "0.2.0", NOON, true, NOON - 60, ACTION_OBSERVE, 0xfeedbee5, 600 },
				   .why_in_service = IN_SERVICE_OBSERVE,
				   .is_cut_off = true,
				   .finding_count = 2,
				   .findings = findings,
				   .event_count = 1,
				   .events = &event };
}

static void a_note_is_read_as_it_was_written(void **state)
{
	struct node_note note = failing_note(), read;
	char text[NOTE_SIZE];

	node_note_render(&note, "n1", text);
	assert_int_equal(node_comment_read_note(text, "n1", &read), NOTE_READ);
	assert_string_equal(read.stamp.version, "0.2.0");
	assert_int_equal(read.stamp.first, NOON - 60);
	assert_true(read.stamp.checked == NOON && read.stamp.has_bad_config && read.is_cut_off &&
		    read.why_in_service == IN_SERVICE_OBSERVE);
	assert_int_equal(read.finding_count, 2);
	assert_memory_equal(read.findings, note.findings, 2 * sizeof(*note.findings));
	assert_int_equal(read.event_count, 1);
	assert_string_equal(read.events[0].remote.name, note.events[0].remote.name);
	assert_true(read.events[0].after == NOON - 120 && read.events[0].jobs[1] == 6 &&
		    read.events[0].remote.hosts == 18);
	node_note_clear(&read);
}

static void a_note_of_the_first_format_is_read_whole(void **state)
{
	const char *text = "[ib-check 1 {fail,1798286400,fabric-event,1798285500,ib:narrow mlx5_3:1 is 1X SDR 2.5 "
			   "Gb/s, expected 4X; switch leaf port 3 port 2; fw 28.40.1000} "
			   "{loss,fabric,mlx5_3:1,2,1798286280,1798286400,leaf port 3,2,18,7,6,0,0,} c22fc427]";
	char summary[SUMMARY_SIZE];
	struct node_note read;

	assert_int_equal(node_comment_read_note(text, "n1", &read), NOTE_READ);
	reason_summarize(summary, read.findings);
	assert_string_equal(
		summary,
		"ib:narrow mlx5_3:1 is 1X SDR 2.5 Gb/s, expected 4X; switch leaf port 3 port 2; fw 28.40.1000");
	assert_true(read.findings->endangers_fabric && read.findings->since == NOON &&
		    node_note_severity(&read) == SEVERITY_FAIL);
	assert_string_equal(read.findings->remote.name, "leaf port 3");
	assert_true(read.why_in_service == IN_SERVICE_FABRIC_EVENT && read.incomplete_before == NOON - 900 &&
		    !node_note_is_fresh(&read, NOON));
	assert_true(read.event_count == 1 && read.events->cause == CAUSE_FABRIC && read.events->count == 2 &&
		    read.events->after == NOON - 120 && read.events->jobs[1] == 6);
	node_note_clear(&read);
}

static void a_note_that_is_cut_changed_copied_or_later_is_not_believed(void **state)
{
	struct node_note note = failing_note(), read;
	char text[NOTE_SIZE], damaged[NOTE_SIZE];

	node_note_render(&note, "n1", text);
	assert_int_equal(node_comment_read_note(text, "n2", &read), NOTE_UNREADABLE);
	assert_int_equal(node_comment_read_note("[ib-check 3 {fail}]", "n1", &read), NOTE_UNREADABLE);
	for (size_t i = 0; text[i]; i++) {
		text_copy(damaged, sizeof(damaged), text);
		damaged[i] ^= 1;
		assert_int_not_equal(node_comment_read_note(damaged, "n1", &read), NOTE_READ);
		damaged[i] = '\0';
		assert_int_not_equal(node_comment_read_note(damaged, "n1", &read), NOTE_READ);
		assert_true(read.finding_count == 0 && read.event_count == 0);
	}
}

static void another_tools_comment_is_kept_byte_for_byte(void **state)
{
	static const char *const others[] = { "",
					      " ",
					      "rack 7 ",
					      "[bob's]",
					      "[2026 move]",
					      "[ib-check] is fine",
					      "\xc3\xa9\t\n%s",
					      "[ib-check 1 {open",
					      "rack 7 [ib-check 2026-12-01: false alarm, ticket 4711]" };
	struct node_note note = failing_note(), read;
	char text[NOTE_SIZE];

	node_note_render(&note, "n1", text);
	for (size_t i = 0; i < sizeof(others) / sizeof(*others); i++) {
		char *with = node_comment_with_note(others[i], text), *again = node_comment_with_note(with, text);
		char *without = node_comment_with_note(again, "");

		assert_int_equal(node_comment_read_note(with, "n1", &read), NOTE_READ);
		assert_string_equal(again, with);
		assert_string_equal(without, others[i]);
		node_note_clear(&read);
		free(with);
		free(again);
		free(without);
	}
}

static void json_takes_no_note_and_is_rid_of_an_old_one(void **state)
{
	static const char *const comments[] = { "{\"a\": [1]}", " [ {\"a\": 1} ]\n", "[\"a\"]", "[1, 2]", "{}" };
	struct node_note note = failing_note(), read;
	char text[NOTE_SIZE], spoilt[2 * NOTE_SIZE];

	node_note_render(&note, "n1", text);
	for (size_t i = 0; i < sizeof(comments) / sizeof(*comments); i++) {
		text_format(spoilt, sizeof(spoilt), "%s %s", comments[i], text);
		char *kept = node_comment_with_note(comments[i], text),
		     *mended = node_comment_with_note(spoilt, text);

		assert_string_equal(kept, comments[i]);
		assert_string_equal(mended, comments[i]);
		assert_int_equal(node_comment_read_note(kept, "n1", &read), NOTE_NO_PLACE);
		free(kept);
		free(mended);
	}
}

static void a_full_note_keeps_its_latest_losses_and_says_since_when(void **state)
{
	static struct link_event events[LOGGED_EVENTS];
	struct node_note note = failing_note(), read;
	char text[NOTE_SIZE];

	for (int i = 0; i < LOGGED_EVENTS; i++) {
		events[i] = loss_at(NOON + i);
		events[i].kind = i % 2 ? EVENT_RETRIES : EVENT_LOSS;
		text_format(events[i].port, NAME_SIZE, "mlx5_%d:1", i / 2 % 8);
	}
	note.events = events;
	note.event_count = LOGGED_EVENTS;
	node_note_render(&note, "n1", text);
	assert_int_equal(node_comment_read_note(text, "n1", &read), NOTE_READ);
	assert_true(read.event_count >= 8 * 5 && read.finding_count == 2);
	for (size_t i = 0; i < read.event_count; i++)
		assert_true(read.events[i].kind == EVENT_LOSS &&
			    read.events[i].before == NOON + LOGGED_EVENTS - 2 * (int64_t)(read.event_count - i));
	assert_int_equal(read.incomplete_before, NOON + LOGGED_EVENTS - 1);
	node_note_clear(&read);
}

static void errors_that_carry_on_are_one_burst(void **state)
{
	static const int64_t checks[] = { 120, 240, 360, 720 };
	struct event_log log = { 0 };

	for (size_t i = 0; i < sizeof(checks) / sizeof(*checks); i++) {
		struct logged_event added = { .event = loss_at(0), .since = checks[i] - 120, .found = checks[i] };

		added.event.kind = EVENT_ERRORS;
		event_log_add(&log, &added);
	}
	assert_int_equal(log.count, 2);
	assert_true(log.events[0].event.count == 3 && log.events[0].found == 360);
	free(log.events);
}

static void a_jump_of_the_clock_expires_no_flap(void **state)
{
	struct event_log log = { 0 };

	event_log_add(&log, &(struct logged_event){ .event = loss_at(NOON), .since = DAY });
	event_log_add(&log, &(struct logged_event){ .event = loss_at(NOON), .since = DAY, .flaps = 1 });
	event_log_expire(&log, NOON + EVENT_LIFE / SECOND + 1, DAY + HOUR);
	assert_true(log.count == 1 && log.events->flaps == 1);
	event_log_expire(&log, NOON + EVENT_LIFE / SECOND + 1, 3 * DAY);
	assert_int_equal(log.count, 0);
	free(log.events);
}

static void an_event_is_a_jobs_only_if_the_job_was_there(void **state)
{
	struct link_event event = loss_at(NOON);

	assert_int_equal(link_event_overlap(&event, 5, NOON - 600, 0), OVERLAP_SURE);
	assert_int_equal(link_event_overlap(&event, 7, NOON - 120, NOON), OVERLAP_SURE);
	assert_int_equal(link_event_overlap(&event, 7, NOON - 1, 0), OVERLAP_MAYBE);
	assert_int_equal(link_event_overlap(&event, 6, NOON - 600, NOON - 60), OVERLAP_MAYBE);
	assert_int_equal(link_event_overlap(&event, 6, NOON - 600, NOON - 120), OVERLAP_NONE);

	/* Its own prolog found the event; and the second run of a job that was requeued. */
	assert_int_equal(link_event_overlap(&event, 8, NOON - 1, 0), OVERLAP_NONE);
	assert_int_equal(link_event_overlap(&event, 7, NOON + 60, 0), OVERLAP_NONE);
}

static void a_note_of_release_0_2_is_read_whole(void **state)
{
	const char *text =
		"[ib-check 2 {0.2.0,1798286340,1798286400,good,observe,1,0,0} "
		"{finding,fail,down,mlx5_3:1,1798286400,0,leaf,2,18,0000:04:00.0,28.1,is DOWN, expected ACTIVE} "
		"{link,mlx5_3:1,leaf,2,18} {loss,own,1,1798286400,120,7 6,} 55ce0780]";
	struct node_note read;

	assert_int_equal(node_comment_read_note(text, "n1", &read), NOTE_READ);
	assert_true(read.stamp.checked == NOON && read.stamp.action == ACTION_UNTOLD && read.is_cut_off);
	assert_string_equal(read.findings->message, "is DOWN, expected ACTIVE");
	assert_true(read.event_count == 1 && read.events->jobs[1] == 6 && read.episodes.count == 0);
	node_note_clear(&read);
}

static void a_full_week_keeps_the_standing_drain_whole_and_leaves_room_for_losses(void **state)
{
	struct node_note note = failing_note(), read;
	struct episode drain = { .kind = EPISODE_DRAIN, .from = NOON - 9000, .finding = note.findings[0] };
	struct link_event losses[20];
	char text[NOTE_SIZE];

	drain.finding.since = 0;
	drain.waits_for_admin = true;
	episodes_add(&note.episodes, &drain);
	for (int i = 0; i < 2 * REMEMBERED_EPISODES; i++)
		episodes_add_test(&note.episodes, &note.findings[i / 2 % 2], NOON - 1000 + i);
	episodes_add_test(&note.episodes, &note.findings[0], NOON);
	for (int i = 0; i < 20; i++)
		losses[i] = loss_at(NOON - 20 + i);
	note.events = losses;
	note.event_count = 20;
	node_note_render(&note, "n1", text);
	assert_int_equal(node_comment_read_note(text, "n1", &read), NOTE_READ);
	assert_true(read.stamp.action == ACTION_OBSERVE && read.stamp.config == 0xfeedbee5 &&
		    read.stamp.resume_after == 600);
	assert_int_equal(read.event_count, 20);
	assert_string_equal(episodes_drain(&read.episodes)->finding.message, drain.finding.message);
	assert_string_equal(episodes_drain(&read.episodes)->finding.pci, drain.finding.pci);
	assert_true(read.episodes.items[1].repeats == 1 &&
		    read.incomplete_before == read.episodes.items[1].from - 1);
	assert_int_equal(read.episodes.items[read.episodes.count - 1].kind, EPISODE_TEST_FAILED);
	free(note.episodes.items);
	node_note_clear(&read);
}

static void an_episode_is_a_jobs_only_if_the_job_was_there(void **state)
{
	struct episode failure = { .kind = EPISODE_FAILURE, .from = NOON, .until = NOON + 600 }, drain = failure;

	drain.kind = EPISODE_DRAIN;
	assert_true(episode_met_job(&drain, NOON - 60, 0) && episode_met_job(&failure, NOON + 60, NOON + 120));
	assert_false(episode_met_job(&failure, NOON - 60, NOON - 1));

	/* Its own prolog found the node sound; and the node heard of its resume only after the job had started. */
	assert_false(episode_met_job(&failure, NOON + 599, 0));
	assert_false(episode_met_job(&drain, NOON + 500, 0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_note_is_read_as_it_was_written),
		cmocka_unit_test(a_note_that_is_cut_changed_copied_or_later_is_not_believed),
		cmocka_unit_test(another_tools_comment_is_kept_byte_for_byte),
		cmocka_unit_test(a_note_of_the_first_format_is_read_whole),
		cmocka_unit_test(a_note_of_release_0_2_is_read_whole),
		cmocka_unit_test(a_full_week_keeps_the_standing_drain_whole_and_leaves_room_for_losses),
		cmocka_unit_test(an_episode_is_a_jobs_only_if_the_job_was_there),
		cmocka_unit_test(json_takes_no_note_and_is_rid_of_an_old_one),
		cmocka_unit_test(a_full_note_keeps_its_latest_losses_and_says_since_when),
		cmocka_unit_test(a_jump_of_the_clock_expires_no_flap),
		cmocka_unit_test(errors_that_carry_on_are_one_burst),
		cmocka_unit_test(an_event_is_a_jobs_only_if_the_job_was_there),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
