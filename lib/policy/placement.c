#include "policy/placement.h"

bool placement_in_question(enum mode_kind mode, const struct record *node, enum drain_result drain_result)
{
	return drain_result == DRAIN_IN_FORCE || (drain_result == DRAIN_WITHHELD && !node->usable) ||
	       (mode == MODE_STRICT && !record_suits_strict(node));
}

static bool must_leave(bool strict, enum drain_result drain_result, const struct job_facts *job)
{
	return strict || drain_result == DRAIN_IN_FORCE || (job->batch && job->multi_node);
}

static enum placement end(const struct job_facts *job)
{
	return job->on_batch_host ? PLACE_REFUSE : PLACE_END;
}

enum placement placement_decide(enum mode_kind mode, const struct record *node, enum drain_result drain_result,
				const struct job_facts *job)
{
	bool strict = mode == MODE_STRICT;

	if (!placement_in_question(mode, node, drain_result) || !must_leave(strict, drain_result, job))
		return PLACE_RUN;
	if (!job->running)
		return job->requeued && drain_result != DRAIN_IN_FORCE && job->can_avoid_node ? PLACE_EXCLUDE
											      : PLACE_RUN;

	/*
	 * Work may be under way, and a strict mode may be a single step's. The plugin
	 * refuses strict steps itself.
	 */
	if (!job->held_back)
		return !job->batch && job->multi_node && drain_result == DRAIN_IN_FORCE ? PLACE_REFUSE : PLACE_RUN;

	if (!job->batch || !job->requeueable)
		return strict || job->multi_node ? end(job) : PLACE_RUN;
	if (drain_result == DRAIN_IN_FORCE)
		return PLACE_MOVE;
	if (job->can_avoid_node && job->moves < MOST_MOVES)
		return PLACE_MOVE_AND_EXCLUDE;
	return strict ? end(job) : PLACE_RUN;
}
