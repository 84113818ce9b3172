/* What becomes of a job, over many seeded random nodes and jobs. */
#include "job/placement.h"

#include <string.h>

#include "fixture.h"
#include "util/array.h"

#define ROUNDS 80000

static struct verdict verdict = { .finding_count = 1 };

static struct job_facts any_job(struct job *job)
{
	*job = (struct job){
		.is_over = dice_one_in(4),
		.is_batch = dice_one_in(2),
		.is_requeueable = dice_one_in(2),
		.is_multi_node = dice_one_in(2),
	};
	job->starts_here = job->is_batch && dice_one_in(2);
	job->is_suspended = !job->is_over && dice_one_in(8);
	bool can_exclude = dice_one_in(2);

	return (struct job_facts){
		.job = job,
		.mode = dice_below(3),
		.is_starting = job->starts_here || dice_one_in(2),
		.tries = dice_below(MOST_TRIES + 1),
		.can_exclude = can_exclude,
		.needs_node = !can_exclude && dice_one_in(2),
	};
}

static struct node_facts any_node(struct record *record)
{
	static const enum code codes[] = { CODE_DOWN, CODE_NARROW, CODE_FLAP };
	static const enum drain_result results[] = { DRAIN_NOT_TRIED, DRAIN_IN_FORCE, DRAIN_LEFT_IN_SERVICE };
	struct node_facts node = { .record = record, .verdict = &verdict };

	*record = (struct record){ .severity = SEVERITY_INFO + dice_below(4), .usable = dice_one_in(2) };
	if (record->severity == SEVERITY_FAIL) {
		record->is_cut_off = dice_one_in(2);
		node.drain = results[dice_below(3)];
		node.is_past_cap = node.drain == DRAIN_LEFT_IN_SERVICE && dice_one_in(2);
	}
	verdict.severity = record->severity;
	verdict.findings[0] = (struct finding){ .code = codes[dice_below(3)], .severity = record->severity };
	return node;
}

static void check_ordinary(enum placement placement, const struct job_facts *facts, const struct node_facts *node)
{
	const struct job *job = facts->job;
	bool lacks_fabric =
		node->is_past_cap && node->record->is_cut_off && job->is_multi_node && facts->mode != MODE_OFF;

	if (!job->is_over && facts->is_starting && job->is_batch && job->is_requeueable)
		assert_int_equal(placement, node->drain == DRAIN_IN_FORCE || lacks_fabric ? PLACE_MOVE : PLACE_RUN);
	if (placement == PLACE_END || placement == PLACE_REFUSE)
		assert_true(node->drain == DRAIN_IN_FORCE && job->is_multi_node &&
			    verdict.findings[0].code != CODE_FLAP);
	if (placement_wants_exclusion(facts, node))
		assert_true(lacks_fabric);
}

static void no_work_is_lost_no_job_revived_and_no_requeue_overridden(void **state)
{
	bool seen[PLACE_REFUSE + 1] = { false };
	struct record record;
	struct job job;

	dice_seed(1);
	for (int round = 0; round < ROUNDS; round++) {
		struct node_facts node = any_node(&record);
		struct job_facts facts = any_job(&job);
		enum placement placement = placement_decide(&facts, &node);
		bool is_ours_to_place = !job.is_over && facts.is_starting;

		seen[placement] = true;
		if (record_suits_strict(&record) || !placement_is_in_question(facts.mode, &node))
			assert_int_equal(placement, PLACE_RUN);
		if (placement == PLACE_MOVE || placement == PLACE_END)
			assert_true(is_ours_to_place);
		if (placement == PLACE_MOVE)
			assert_true(
				job.is_batch && job.is_requeueable &&
				(node.drain == DRAIN_IN_FORCE || record.is_cut_off || facts.tries < MOST_TRIES));
		if (facts.mode != MODE_STRICT)
			check_ordinary(placement, &facts, &node);
		else if (!record_suits_strict(&record) && is_ours_to_place)
			assert_int_not_equal(placement, PLACE_RUN);
	}
	assert_null(memchr(seen, false, sizeof(seen)));
}

static enum placement place(const struct job_facts *facts, enum code worst, enum code next,
			    enum severity next_severity, enum drain_result drain)
{
	static struct verdict two = { .severity = SEVERITY_FAIL, .finding_count = 2 };
	static const struct record record = { .severity = SEVERITY_FAIL, .usable = true };

	two.findings[0] = (struct finding){ .code = worst, .severity = SEVERITY_FAIL };
	two.findings[1] = (struct finding){ .code = next, .severity = next_severity };
	return placement_decide(facts, &(struct node_facts){ &record, &two, .drain = drain });
}

static void a_job_that_cannot_be_moved_runs_on_a_node_that_fails_only_for_its_past(void **state)
{
	const struct job job = { .is_batch = true, .is_multi_node = true };
	const struct job_facts facts = { &job, MODE_AUTO, .is_starting = true };

	assert_int_equal(place(&facts, CODE_FLAP, CODE_ERRORS, SEVERITY_FAIL, DRAIN_IN_FORCE), PLACE_RUN);
	assert_int_equal(place(&facts, CODE_FLAP, CODE_PCIE, SEVERITY_WARN, DRAIN_IN_FORCE), PLACE_RUN);
	assert_int_equal(place(&facts, CODE_FLAP, CODE_VERBS, SEVERITY_FAIL, DRAIN_IN_FORCE), PLACE_END);
}

static void a_strict_job_that_needs_the_node_is_given_time_only_for_a_fault_that_may_pass(void **state)
{
	const struct job job = { .is_batch = true, .is_requeueable = true };
	struct job_facts facts = { &job, MODE_STRICT, .is_starting = true, .needs_node = true };

	assert_int_equal(place(&facts, CODE_NARROW, CODE_DOWN, SEVERITY_FAIL, DRAIN_LEFT_IN_SERVICE), PLACE_END);
	assert_int_equal(place(&facts, CODE_INIT, CODE_FLAP, SEVERITY_FAIL, DRAIN_LEFT_IN_SERVICE), PLACE_MOVE);
	facts.tries = MOST_TRIES;
	assert_int_equal(place(&facts, CODE_INIT, CODE_FLAP, SEVERITY_FAIL, DRAIN_LEFT_IN_SERVICE), PLACE_END);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_work_is_lost_no_job_revived_and_no_requeue_overridden),
		cmocka_unit_test(a_job_that_cannot_be_moved_runs_on_a_node_that_fails_only_for_its_past),
		cmocka_unit_test(a_strict_job_that_needs_the_node_is_given_time_only_for_a_fault_that_may_pass),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
