/* What becomes of a job, over many seeded random nodes and jobs. */
#include <string.h>

#include "fixture.h"
#include "policy/comment.h"
#include "policy/placement.h"
#include "util/macros.h"

#define ROUNDS 80000

static struct job_facts any_job(void)
{
	struct job_facts job = {
		.running = !dice_one_in(4),
		.batch = dice_one_in(2),
		.requeueable = dice_one_in(2),
		.requeue_forced = dice_one_in(8),
		.multi_node = dice_one_in(2),
		.can_avoid_node = dice_one_in(2),
		.moves = dice_below(MOST_MOVES + 1),
	};

	job.requeued = !job.running && job.batch && dice_one_in(2);
	job.on_batch_host = job.batch && dice_one_in(2);
	job.held_back = job.on_batch_host || dice_one_in(2);
	job.suspended = job.running && dice_one_in(8);
	job.stranded = job.batch && job.held_back && dice_one_in(16);
	return job;
}

/* A job that is not strict. */
static void assert_spared(enum placement placement, const struct node_facts *node, const struct job_facts *job)
{
	if (placement == PLACE_END || placement == PLACE_REFUSE)
		assert_true(node->drain == DRAIN_IN_FORCE && node->fault != FAULT_OVER);
	if (!job->multi_node)
		assert_true(placement == PLACE_RUN || placement == PLACE_MOVE);
}

static void no_work_is_lost_no_job_revived_and_none_moved_for_ever(void **state)
{
	bool seen[PLACE_REFUSE + 1] = { false };

	dice_seed(1);
	for (int round = 0; round < ROUNDS; round++) {
		struct record node = { .severity = SEVERITY_NOTE + dice_below(4), .usable = dice_one_in(2) };
		enum drain_result drain_result = node.severity == SEVERITY_FAIL ? dice_below(3) : DRAIN_NOT_TRIED;
		enum mode_kind mode = dice_below(3);
		struct node_facts facts = { &node, drain_result, dice_below(3) };
		struct job_facts job = any_job();
		enum placement placement = placement_decide(mode, &facts, &job);
		bool moved = placement == PLACE_MOVE || placement == PLACE_MOVE_AND_EXCLUDE;

		seen[placement] = true;
		assert_int_equal(placement == PLACE_RELAUNCH, job.running && job.stranded);
		if (placement == PLACE_RELAUNCH)
			continue;
		if (record_suits_strict(&node) || (mode != MODE_STRICT && drain_result == DRAIN_NOT_TRIED))
			assert_true(placement == PLACE_RUN && !placement_in_question(mode, &facts));
		if (moved || placement == PLACE_END)
			assert_true(job.running && job.held_back);
		if (moved)
			assert_true(job.batch && (job.requeueable || job.requeue_forced) &&
				    (drain_result == DRAIN_IN_FORCE || job.moves < MOST_MOVES));
		if (placement == PLACE_MOVE_AND_EXCLUDE || placement == PLACE_EXCLUDE)
			assert_true(job.can_avoid_node && facts.fault != FAULT_MAY_PASS);
		if (mode != MODE_STRICT)
			assert_spared(placement, &facts, &job);
		if (mode == MODE_STRICT && !record_suits_strict(&node) && job.running && job.held_back)
			assert_int_not_equal(placement, PLACE_RUN);
	}
	assert_null(memchr(seen, false, sizeof(seen)));
}

static enum fault fault_of(enum code worst, enum code next, enum severity next_severity, bool has_lasted)
{
	static struct verdict verdict = { .severity = SEVERITY_FAIL, .finding_count = 2 };

	verdict.findings[0] = (struct finding){ .code = worst, .severity = SEVERITY_FAIL };
	verdict.findings[1] = (struct finding){ .code = next, .severity = next_severity };
	return placement_fault(&verdict, has_lasted);
}

static void a_fault_is_over_only_if_nothing_else_fails(void **state)
{
	assert_int_equal(fault_of(CODE_FLAP, CODE_ERRORS, SEVERITY_FAIL, true), FAULT_OVER);
	assert_int_equal(fault_of(CODE_FLAP, CODE_PCIE, SEVERITY_WARN, false), FAULT_OVER);
	assert_int_equal(fault_of(CODE_FLAP, CODE_VERBS, SEVERITY_FAIL, false), FAULT_LASTING);
	assert_int_equal(fault_of(CODE_INIT, CODE_FLAP, SEVERITY_FAIL, false), FAULT_MAY_PASS);
	assert_int_equal(fault_of(CODE_INIT, CODE_FLAP, SEVERITY_FAIL, true), FAULT_LASTING);
	assert_int_equal(fault_of(CODE_NARROW, CODE_DOWN, SEVERITY_FAIL, false), FAULT_LASTING);
}

static bool takes_note(const char *text)
{
	char comment[COMMENT_SIZE];

	text_copy(comment, sizeof(comment), text);
	bool taken = comment_add(comment, COMMENT_MOVED, "n1", 1, "ib:slow");

	assert_int_equal(taken, strcmp(comment, text) != 0);
	return taken;
}

static void json_in_a_comment_is_left_as_it_is(void **state)
{
	static const char *const json[] = { "{}",   " {\"a\": [1]}\r\n",	 "[1, 2]", "\"text\"", "-1.5e3",
					    "null", "{\"a\": \"[ib-check: x]\"}" };
	static const char *const plain[] = { "", "run 7", "e", "{draft} two", "[ib-check: moved off n2: ib:down]" };

	for (size_t i = 0; i < ARRAY_SIZE(json); i++)
		assert_false(takes_note(json[i]));
	for (size_t i = 0; i < ARRAY_SIZE(plain); i++)
		assert_true(takes_note(plain[i]));
}

static void only_a_move_is_told_as_one(void **state)
{
	char note[REASON_SIZE];

	comment_last_note("[ib-check: moved off n2: ib:down] [ib-check: ended on n3: ib:slow]", note);
	assert_string_equal(note, "moved off n2: ib:down");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_work_is_lost_no_job_revived_and_none_moved_for_ever),
		cmocka_unit_test(a_fault_is_over_only_if_nothing_else_fails),
		cmocka_unit_test(json_in_a_comment_is_left_as_it_is),
		cmocka_unit_test(only_a_move_is_told_as_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
