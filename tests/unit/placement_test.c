/* What becomes of a job, over many seeded random nodes and jobs. */
#include <string.h>

#include "fixture.h"
#include "policy/placement.h"
#include "util/macros.h"

#define ROUNDS 80000

static struct job_facts any_job(void)
{
	struct job_facts job = {
		.running = !dice_one_in(4),
		.batch = dice_one_in(2),
		.requeueable = dice_one_in(2),
		.multi_node = dice_one_in(2),
		.can_avoid = dice_one_in(2),
		.moves = dice_below(MOST_MOVES + 1),
	};

	job.on_first_node = job.batch && dice_one_in(2);
	job.has_not_started = job.on_first_node || dice_one_in(2);
	job.suspended = job.running && dice_one_in(8);
	return job;
}

static bool is_cut_off_by_chance(const struct record *record)
{
	return record->severity == SEVERITY_FAIL && !record->usable && dice_one_in(2);
}

static void no_work_is_lost_no_job_revived_and_none_starts_without_a_port(void **state)
{
	static const enum code codes[] = { CODE_DOWN, CODE_NARROW, CODE_FLAP };
	static const enum drain_result results[] = { DRAIN_NOT_TRIED, DRAIN_IN_FORCE, DRAIN_WITHHELD };
	static struct verdict verdict = { .finding_count = 1 };
	bool seen[PLACE_REFUSE + 1] = { false };

	dice_seed(1);
	for (int round = 0; round < ROUNDS; round++) {
		struct record record = { .severity = SEVERITY_INFO + dice_below(4), .usable = dice_one_in(2) };
		enum drain_result drain =
			record.severity == SEVERITY_FAIL ? results[dice_below(3)] : DRAIN_NOT_TRIED;
		struct node_facts node = { &record, &verdict, drain, dice_one_in(2) };
		enum mode_kind mode = dice_below(3);
		struct job_facts job = any_job();

		record.is_cut_off = is_cut_off_by_chance(&record);
		verdict.severity = record.severity;
		verdict.findings[0] = (struct finding){ .code = codes[dice_below(3)], .severity = record.severity };
		bool must_wait = drain == DRAIN_WITHHELD && record.is_cut_off && job.batch && job.multi_node &&
				 mode != MODE_OFF;
		enum objection objection = placement_objection(mode, job.batch && job.multi_node, &node);
		enum placement placement = placement_decide(mode, objection, &job);
		bool is_ours_to_place = job.running && job.has_not_started;

		seen[placement] = true;
		if (record_suits_strict(&record) || (mode != MODE_STRICT && drain == DRAIN_NOT_TRIED))
			assert_int_equal(objection, OBJECTION_NONE);
		if (placement == PLACE_MOVE || placement == PLACE_END)
			assert_true(is_ours_to_place);
		if (must_wait && is_ours_to_place)
			assert_int_equal(placement, PLACE_MOVE);
		else if (placement == PLACE_MOVE)
			assert_true(job.batch && job.requeueable &&
				    (drain == DRAIN_IN_FORCE || job.moves < MOST_MOVES));
		if (placement == PLACE_MOVE && !must_wait && drain != DRAIN_IN_FORCE)
			assert_true(placement_counts(objection) ||
				    (placement_excludes(objection) && job.can_avoid));
		if (mode != MODE_STRICT && (placement == PLACE_END || placement == PLACE_REFUSE))
			assert_true(drain == DRAIN_IN_FORCE && job.multi_node &&
				    verdict.findings[0].code != CODE_FLAP);
		if (mode == MODE_STRICT && !record_suits_strict(&record) && is_ours_to_place)
			assert_int_not_equal(placement, PLACE_RUN);
	}
	assert_null(memchr(seen, false, sizeof(seen)));
}

static enum objection objection_to(enum code worst, enum code next, enum severity next_severity,
				   enum drain_result drain, bool has_lasted)
{
	static struct verdict verdict = { .severity = SEVERITY_FAIL, .finding_count = 2 };
	static const struct record record = { .severity = SEVERITY_FAIL, .usable = true };

	verdict.findings[0] = (struct finding){ .code = worst, .severity = SEVERITY_FAIL };
	verdict.findings[1] = (struct finding){ .code = next, .severity = next_severity };
	return placement_objection(MODE_STRICT, true, &(struct node_facts){ &record, &verdict, drain, has_lasted });
}

static void a_fault_is_past_only_if_nothing_else_fails(void **state)
{
	assert_int_equal(objection_to(CODE_FLAP, CODE_ERRORS, SEVERITY_FAIL, DRAIN_IN_FORCE, true),
			 OBJECTION_PAST_FAULT);
	assert_int_equal(objection_to(CODE_FLAP, CODE_PCIE, SEVERITY_WARN, DRAIN_IN_FORCE, false),
			 OBJECTION_PAST_FAULT);
	assert_int_equal(objection_to(CODE_FLAP, CODE_VERBS, SEVERITY_FAIL, DRAIN_IN_FORCE, false),
			 OBJECTION_DRAINED);
}

static void a_fault_that_may_pass_excludes_no_node_until_it_has_lasted(void **state)
{
	assert_false(placement_excludes(objection_to(CODE_INIT, CODE_FLAP, SEVERITY_FAIL, DRAIN_WITHHELD, false)));
	assert_true(placement_excludes(objection_to(CODE_INIT, CODE_FLAP, SEVERITY_FAIL, DRAIN_WITHHELD, true)));
	assert_true(placement_excludes(objection_to(CODE_NARROW, CODE_DOWN, SEVERITY_FAIL, DRAIN_WITHHELD, false)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_work_is_lost_no_job_revived_and_none_starts_without_a_port),
		cmocka_unit_test(a_fault_is_past_only_if_nothing_else_fails),
		cmocka_unit_test(a_fault_that_may_pass_excludes_no_node_until_it_has_lasted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
