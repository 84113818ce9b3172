/* What travels with a job: its option, and our remarks in its comments. */
#include "model/remark.h"

#include <string.h>

#include "fixture.h"
#include "model/mode.h"
#include "util/array.h"

static bool add(char comment[COMMENT_SIZE], enum remark_kind kind, const char *node, unsigned restarts,
		const char *text)
{
	struct remark remark = remark_make(kind, node, restarts, text);

	return remark_add(comment, &remark);
}

static void remarks_never_cost_the_user_their_comment(void **state)
{
	char comment[COMMENT_SIZE] = "mine [1]", summary[SUMMARY_SIZE], why[REASON_SIZE], node[NAME_SIZE];

	text_format(summary, sizeof(summary), "ib:slow [a]:1 %0300d", 0);
	add(comment, REMARK_MOVED, "n0", 0, summary);
	text_append(comment, sizeof(comment), " and more");
	for (unsigned restarts = 1; restarts < 40; restarts++) {
		text_format(node, sizeof(node), "n%u", restarts);
		assert_true(add(comment, REMARK_MOVED, node, restarts, summary));
	}
	assert_non_null(
		text_after(comment, "mine [1] and more [ib-check: moved off n38 (run 39): ib:slow (a):1 000"));
	remark_why_requeued(comment, 40, why);
	assert_non_null(text_after(why, "moved off n39: ib:slow (a):1 000"));
}

static void a_comment_with_no_room_stays_as_it_is(void **state)
{
	char comment[COMMENT_SIZE];

	text_format(comment, sizeof(comment), "x%0999d", 0);
	assert_false(add(comment, REMARK_MOVED, "n1", 0, "ib:slow"));
	assert_int_equal(strlen(comment), 1000);
}

static void a_job_keeps_its_last_move_off_a_node_and_each_event_once(void **state)
{
	char comment[COMMENT_SIZE] = "";

	add(comment, REMARK_MOVED, "n2", 4, "ib:down");
	add(comment, REMARK_MOVED, "n2", 5, "ib:init");
	assert_true(add(comment, REMARK_EVENT, "n2", 0, "a"));
	assert_true(add(comment, REMARK_EVENT, "n2", 0, "b"));
	assert_false(add(comment, REMARK_EVENT, "n2", 0, "a"));
	assert_string_equal(comment,
			    "[ib-check: moved off n2 (run 6): ib:init] [ib-check: n2: a] [ib-check: n2: b]");
}

static bool takes_remark(const char *text)
{
	char comment[COMMENT_SIZE];

	text_copy(comment, sizeof(comment), text);
	bool taken = add(comment, REMARK_MOVED, "n1", 0, "ib:slow");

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
		assert_false(takes_remark(data[i]));
	for (size_t i = 0; i < ARRAY_SIZE(plain); i++)
		assert_true(takes_remark(plain[i]));
}

/* The counts are as release 0.2.0 wrote them. */
static void only_the_run_after_a_move_is_told_of_it(void **state)
{
	const char *comment = "[ib-check: moved off n2 (1 of 3): ib:down] [ib-check: ended on n3: ib:slow] "
			      "[ib-check: restarted after a fault on n4 (1 of 3, run 3): a:1 lost its link]";
	static const char *const told[] = { "", "moved off n2: ib:down", "",
					    "restarted after a fault on n4: a:1 lost its link", "" };
	char why[REASON_SIZE];

	for (unsigned restarts = 0; restarts < ARRAY_SIZE(told); restarts++) {
		remark_why_requeued(comment, restarts, why);
		assert_string_equal(why, told[restarts]);
	}
}

static const char *laid_over(const char *site, const char *option)
{
	static struct phrase spelling;
	struct mode mode = { 0 };
	struct error error;

	assert_int_equal(mode_parse(site, &mode, &error), 0);
	if (mode_parse(option, &mode, &error) < 0)
		return "refused";
	spelling = mode_spelling(mode);
	return spelling.text;
}

static void requeue_goes_with_any_mode_but_off(void **state)
{
	assert_string_equal(laid_over("auto", "Requeue"), "auto,requeue");
	assert_string_equal(laid_over("requeue", "verbose,strict"), "strict,requeue,verbose");
	assert_string_equal(laid_over("requeue", "off"), "off");
	assert_string_equal(laid_over("off", "requeue"), "auto,requeue");
	assert_string_equal(laid_over("auto", "off,requeue"), "refused");
}

static void hang_needs_a_unit_and_is_no_sites_default(void **state)
{
	static const char *const refused[] = { "hang=10", "hang=", "hang=0s", "hang=8d", "hang", "off,hang=5m" };
	struct plugin_arguments arguments = { 0 };
	struct error error;

	assert_string_equal(laid_over("auto", "requeue,hang=10m"), "auto,requeue,hang=600s");
	assert_string_equal(laid_over("off", "Hang=7d,verbose,strict"), "strict,requeue,verbose,hang=604800s");
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		assert_string_equal(laid_over("auto", refused[i]), "refused");
	assert_int_equal(mode_parse_argument("default=requeue,hang=10m", &arguments, &error), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(remarks_never_cost_the_user_their_comment),
		cmocka_unit_test(a_comment_with_no_room_stays_as_it_is),
		cmocka_unit_test(a_job_keeps_its_last_move_off_a_node_and_each_event_once),
		cmocka_unit_test(a_programs_data_is_left_as_it_is),
		cmocka_unit_test(only_the_run_after_a_move_is_told_of_it),
		cmocka_unit_test(requeue_goes_with_any_mode_but_off),
		cmocka_unit_test(hang_needs_a_unit_and_is_no_sites_default),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
