/* What travels with a job: its option, and our notes in its comments. */
#include <string.h>

#include "fixture.h"
#include "model/job_state.h"
#include "policy/comment.h"
#include "util/macros.h"

static bool add(char comment[COMMENT_SIZE], enum job_note_kind kind, const char *node, unsigned count,
		unsigned restarts, const char *text)
{
	struct job_note note = comment_note(kind, node, restarts, text);

	note.count = count;
	return comment_add(comment, &note);
}

static void object(char comment[COMMENT_SIZE], const char *node, enum objection objection, unsigned restarts)
{
	struct job_note note = comment_note(JOB_NOTE_OBJECTION, node, restarts, "ib:down a:1 is DOWN");

	note.objection = objection;
	assert_true(comment_add(comment, &note));
}

static void notes_never_cost_the_user_their_comment_nor_the_job_its_count(void **state)
{
	char comment[COMMENT_SIZE] = "mine [1]", summary[SUMMARY_SIZE], why[REASON_SIZE], node[NAME_SIZE];

	text_format(summary, sizeof(summary), "ib:slow [a]:1 %0300d", 0);
	add(comment, JOB_NOTE_MOVED, "n1", 2, 0, summary);
	text_append(comment, sizeof(comment), " and more");
	for (unsigned restarts = 1; restarts < 40; restarts++) {
		text_format(node, sizeof(node), "n%u", restarts);
		assert_true(add(comment, JOB_NOTE_MOVED, node, 0, restarts, summary));
	}
	assert_non_null(text_after(comment, "mine [1] [ib-check: moved off n1 (2 of 3): ib:slow (a):1 000"));
	assert_has(comment, "] and more [ib-check: moved off n39 (run 40): ");
	assert_int_equal(comment_count(comment, JOB_NOTE_MOVED, 40), 2);
	assert_int_equal(comment_count(comment, JOB_NOTE_RESTARTED, 40), 0);
	comment_why_requeued(comment, 40, why);
	assert_non_null(text_after(why, "moved off n39: ib:slow (a):1 000"));
}

static void moves_are_counted_once_and_even_with_no_room_for_notes(void **state)
{
	char comment[COMMENT_SIZE] = "pasted [ib-check: moved off n7: ib:d";

	add(comment, JOB_NOTE_MOVED, "n1", 1, 0, "ib:slow");
	assert_int_equal(comment_count(comment, JOB_NOTE_MOVED, 0), 0);
	assert_int_equal(comment_count(comment, JOB_NOTE_MOVED, 7), 1);
	text_format(comment, sizeof(comment), "x%0999d", 0);
	assert_false(add(comment, JOB_NOTE_MOVED, "n1", 1, 0, "ib:slow"));
	assert_int_equal(strlen(comment), 1000);
	assert_int_equal(comment_count(comment, JOB_NOTE_MOVED, 3), 3);
}

static void no_number_of_reports_makes_a_job_forget_its_restarts(void **state)
{
	char comment[COMMENT_SIZE], summary[SUMMARY_SIZE], node[NAME_SIZE];

	text_format(summary, sizeof(summary), "ib:down %0500d", 0);
	for (int owners = 1; owners < COMMENT_SIZE; owners += 37) {
		text_format(comment, sizeof(comment), "x%0*d", owners, 0);
		for (unsigned run = 0; run < MOST_MOVES; run++) {
			add(comment, JOB_NOTE_RESTARTED, "n1", run + 1, run, summary);
			for (int i = 0; i < 8; i++) {
				text_format(node, sizeof(node), "n%d", i);
				add(comment, JOB_NOTE_FAILURE, node, 0, run + 1, summary);
			}
			assert_int_equal(comment_count(comment, JOB_NOTE_RESTARTED, run + 1), run + 1);
		}
	}
}

static bool takes_note(const char *text)
{
	char comment[COMMENT_SIZE];

	text_copy(comment, sizeof(comment), text);
	bool taken = add(comment, JOB_NOTE_MOVED, "n1", 1, 0, "ib:slow");

	assert_int_equal(taken, strcmp(comment, text) != 0);
	return taken;
}

static void a_programs_data_is_left_as_it_is(void **state)
{
	static const char *const data[] = { "{}",
					    " {\"a\": [1]}\r\n",
					    "[1, 2]",
					    "\"text\"",
					    "-1.5e3",
					    "null",
					    "{\"a\": \"[ib-check: n1: x]\"}",
					    "JS1:H4sIAAAA/+==",
					    "JS1:Short" };
	static const char *const plain[] = { "",	   "run 7",
					     "e",	   "{draft} two",
					     "TODO: more", "[ib-check: moved off n2: ib:down]" };

	for (size_t i = 0; i < ARRAY_SIZE(data); i++)
		assert_false(takes_note(data[i]));
	for (size_t i = 0; i < ARRAY_SIZE(plain); i++)
		assert_true(takes_note(plain[i]));
}

static void only_the_run_after_a_move_is_told_of_it(void **state)
{
	const char *comment = "[ib-check: moved off n2 (1 of 3): ib:down] [ib-check: ended on n3: ib:slow] "
			      "[ib-check: restarted after a fault on n4 (1 of 3, run 3): a:1 lost its link]";
	static const char *const told[] = { "", "moved off n2 (1 of 3): ib:down", "",
					    "restarted after a fault on n4 (1 of 3): a:1 lost its link", "" };
	char why[REASON_SIZE];

	for (unsigned restarts = 0; restarts < ARRAY_SIZE(told); restarts++) {
		comment_why_requeued(comment, restarts, why);
		assert_string_equal(why, told[restarts]);
	}
}

static void objections_hold_for_one_run_and_go_with_the_move(void **state)
{
	char comment[COMMENT_SIZE] = "";
	struct job_reports reports;

	object(comment, "n1", OBJECTION_NEW_FAULT, 4);
	object(comment, "n2", OBJECTION_STILL_CUT_OFF, 4);
	object(comment, "n3", OBJECTION_DRAINED, 4);
	comment_reports(comment, JOB_NOTE_OBJECTION, 5, &reports);
	assert_int_equal(reports.count, 0);
	comment_reports(comment, JOB_NOTE_FAILURE, 4, &reports);
	assert_int_equal(reports.count, 0);
	comment_reports(comment, JOB_NOTE_OBJECTION, 4, &reports);
	assert_int_equal(reports.count, 3);
	assert_string_equal(reports.notes[0].node, "n2");
	assert_int_equal(reports.notes[0].objection, OBJECTION_STILL_CUT_OFF);
	assert_string_equal(reports.notes[2].text, "ib:down a:1 is DOWN");
	add(comment, JOB_NOTE_MOVED, "n2", 0, 4, "ib:down");
	add(comment, JOB_NOTE_MOVED, "n2", 0, 5, "ib:init");
	assert_string_equal(comment, "[ib-check: moved off n2 (run 6): ib:init]");
}

static const char *laid_over(const char *site, const char *option)
{
	struct mode mode = { 0 };
	struct error error;

	assert_int_equal(mode_parse(site, &mode, &error), 0);
	return mode_parse(option, &mode, &error) < 0 ? "refused" : mode_name(mode);
}

static void requeue_goes_with_any_mode_but_off(void **state)
{
	assert_string_equal(laid_over("auto", "Requeue"), "auto,requeue");
	assert_string_equal(laid_over("requeue", "verbose,strict"), "strict,requeue,verbose");
	assert_string_equal(laid_over("requeue", "off"), "off");
	assert_string_equal(laid_over("off", "requeue"), "auto,requeue");
	assert_string_equal(laid_over("auto", "off,requeue"), "refused");
}

static void a_job_state_of_an_earlier_release_keeps_its_meaning(void **state)
{
	struct {
		uint32_t job, told;
		uint8_t refused_run;
		char mode[19], moved[REASON_SIZE];
	} old = { 7, 1, 2, "strict,verbose", "moved off n1" };
	struct job_state now;

	assert_int_equal(sizeof(now), sizeof(old));
	memcpy(&now, &old, sizeof(now));
	assert_string_equal(now.mode, "strict,verbose");
	assert_string_equal(now.moved, "moved off n1");
	assert_false(now.may_restart || now.began_on_fault || now.was_objected_to);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(notes_never_cost_the_user_their_comment_nor_the_job_its_count),
		cmocka_unit_test(moves_are_counted_once_and_even_with_no_room_for_notes),
		cmocka_unit_test(no_number_of_reports_makes_a_job_forget_its_restarts),
		cmocka_unit_test(a_programs_data_is_left_as_it_is),
		cmocka_unit_test(only_the_run_after_a_move_is_told_of_it),
		cmocka_unit_test(objections_hold_for_one_run_and_go_with_the_move),
		cmocka_unit_test(requeue_goes_with_any_mode_but_off),
		cmocka_unit_test(a_job_state_of_an_earlier_release_keeps_its_meaning),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
