/* What becomes of a job, over many seeded random nodes and jobs. */
#include <string.h>

#include "fixture.h"
#include "policy/placement.h"

#define ROUNDS 80000

static struct job_facts any_job(void)
{
	struct job_facts job = {
		.running = !dice_one_in(4),
		.batch = dice_one_in(2),
		.requeueable = dice_one_in(2),
		.multi_node = dice_one_in(2),
		.can_avoid_node = dice_one_in(2),
		.moves = dice_below(MOST_MOVES + 1),
	};

	job.requeued = !job.running && job.batch && dice_one_in(2);
	job.on_batch_host = job.batch && dice_one_in(2);
	job.held_back = job.on_batch_host || dice_one_in(2);
	return job;
}

static void no_work_is_lost_no_job_revived_and_none_moved_for_ever(void **state)
{
	bool seen[PLACE_REFUSE + 1] = { false };

	dice_seed(1);
	for (int round = 0; round < ROUNDS; round++) {
		struct record node = { .severity = SEVERITY_NOTE + dice_below(4), .usable = dice_one_in(2) };
		enum drain_result drain_result = node.severity == SEVERITY_FAIL ? dice_below(3) : DRAIN_NOT_TRIED;
		enum mode_kind mode = dice_below(3);
		struct job_facts job = any_job();
		enum placement placement = placement_decide(mode, &node, drain_result, &job);
		bool moved = placement == PLACE_MOVE || placement == PLACE_MOVE_AND_EXCLUDE;

		seen[placement] = true;
		if (record_suits_strict(&node) || (mode != MODE_STRICT && drain_result == DRAIN_NOT_TRIED))
			assert_true(placement == PLACE_RUN && !placement_in_question(mode, &node, drain_result));
		if (moved || placement == PLACE_END)
			assert_true(job.running && job.held_back);
		if (moved)
			assert_true(job.batch && job.requeueable &&
				    (drain_result == DRAIN_IN_FORCE || job.moves < MOST_MOVES));
		if (placement == PLACE_MOVE_AND_EXCLUDE || placement == PLACE_EXCLUDE)
			assert_true(job.can_avoid_node);
		if (mode != MODE_STRICT && !job.multi_node)
			assert_true(placement == PLACE_RUN || placement == PLACE_MOVE);
		if (mode == MODE_STRICT && !record_suits_strict(&node) && job.running && job.held_back)
			assert_int_not_equal(placement, PLACE_RUN);
	}
	assert_null(memchr(seen, false, sizeof(seen)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_work_is_lost_no_job_revived_and_none_moved_for_ever),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
