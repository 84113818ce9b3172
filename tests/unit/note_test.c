/* The note in a node's comment, and the event log behind it. */
#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "model/event_log.h"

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
	return (struct node_note){ .severity = SEVERITY_FAIL,
				   .summary = "ib:down mlx5_3:1 is DOWN, [a] {b} 5%",
				   .since = NOON,
				   .withheld = WITHHELD_OBSERVE,
				   .event_count = 1,
				   .events = { loss_at(NOON) } };
}

static void a_note_is_read_as_it_was_written(void **state)
{
	struct node_note note = failing_note(), read;
	char text[NOTE_SIZE];

	node_note_render(&note, "n1", text);
	assert_int_equal(node_note_parse(text, "n1", &read), NOTE_READ);
	assert_string_equal(read.summary, note.summary);
	assert_true(read.severity == SEVERITY_FAIL && read.since == NOON && read.withheld == WITHHELD_OBSERVE);
	assert_int_equal(read.event_count, 1);
	assert_string_equal(read.events[0].remote.name, note.events[0].remote.name);
	assert_true(read.events[0].after == NOON - 120 && read.events[0].jobs[1] == 6 &&
		    read.events[0].remote.hosts == 18);
}

static void a_note_that_is_cut_changed_copied_or_later_is_not_believed(void **state)
{
	struct node_note note = failing_note(), read;
	char text[NOTE_SIZE], damaged[NOTE_SIZE];

	node_note_render(&note, "n1", text);
	assert_int_equal(node_note_parse(text, "n2", &read), NOTE_UNREADABLE);
	assert_int_equal(node_note_parse("[ib-check 2 {fail}]", "n1", &read), NOTE_UNREADABLE);
	for (size_t i = 0; text[i]; i++) {
		text_copy(damaged, sizeof(damaged), text);
		damaged[i] ^= 1;
		assert_int_not_equal(node_note_parse(damaged, "n1", &read), NOTE_READ);
		damaged[i] = '\0';
		assert_int_not_equal(node_note_parse(damaged, "n1", &read), NOTE_READ);
		assert_true(read.severity == SEVERITY_NOTE && read.event_count == 0);
	}
}

static void another_tools_comment_is_kept_byte_for_byte(void **state)
{
	static const char *const others[] = {
		"", " ", "rack 7 ", "{\"a\": [1]}", "[ib-check] is fine", "\xc3\xa9\t\n%s", "[ib-check 1 {open"
	};
	struct node_note note = failing_note(), read;
	char text[NOTE_SIZE];

	node_note_render(&note, "n1", text);
	for (size_t i = 0; i < sizeof(others) / sizeof(*others); i++) {
		char *with = node_note_replace(others[i], text), *again = node_note_replace(with, text);
		char *without = node_note_replace(again, "");

		assert_int_equal(node_note_parse(with, "n1", &read), NOTE_READ);
		assert_string_equal(again, with);
		assert_string_equal(without, others[i]);
		free(with);
		free(again);
		free(without);
	}
}

static void a_full_note_keeps_its_latest_events_and_says_since_when(void **state)
{
	static struct event_log log;
	struct node_note note = failing_note(), read;
	char text[NOTE_SIZE];

	for (int i = 1; i <= 2 * LOGGED_EVENTS; i++) {
		struct logged_event added = { .event = loss_at(NOON + i) };

		memset(added.event.remote.name, ',', LABEL_SIZE - 1);
		event_log_add(&log, &added);
	}
	event_log_to_note(&log, &note);
	node_note_render(&note, "n1", text);
	assert_int_equal(node_note_parse(text, "n1", &read), NOTE_READ);
	assert_true(read.event_count >= 1 && read.event_count <= NOTE_MAX_EVENTS - 1);
	assert_int_equal(read.events[read.event_count - 1].before, NOON + 2 * LOGGED_EVENTS);
	assert_int_equal(read.incomplete_before, read.events[0].before - 1);
}

static void errors_that_carry_on_are_one_burst(void **state)
{
	static struct event_log log;
	static const int64_t checks[] = { NOON, NOON + 120, NOON + 240, NOON + 600 };

	for (size_t i = 0; i < sizeof(checks) / sizeof(*checks); i++) {
		struct logged_event added = { .event = loss_at(checks[i]) };

		added.event.kind = EVENT_ERRORS;
		event_log_add(&log, &added);
	}
	assert_int_equal(log.count, 2);
	assert_true(log.events[0].event.count == 3 && log.events[0].event.before == NOON + 240);
	event_log_expire(&log, NOON + 241);
	assert_true(log.count == 1 && log.events[0].event.before == NOON + 600);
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_note_is_read_as_it_was_written),
		cmocka_unit_test(a_note_that_is_cut_changed_copied_or_later_is_not_believed),
		cmocka_unit_test(another_tools_comment_is_kept_byte_for_byte),
		cmocka_unit_test(a_full_note_keeps_its_latest_events_and_says_since_when),
		cmocka_unit_test(errors_that_carry_on_are_one_burst),
		cmocka_unit_test(an_event_is_a_jobs_only_if_the_job_was_there),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
