#include "policy/placement.h"

bool placement_in_question(enum mode_kind mode, const struct record *node, enum fate fate)
{
	return fate == FATE_DRAINED || (fate == FATE_SPARED && !node->usable) ||
	       (mode == MODE_STRICT && !record_suits_strict(node));
}

bool placement_is_routine(enum mode_kind mode, const struct record *node)
{
	return node->severity <= SEVERITY_NOTE && !placement_in_question(mode, node, FATE_UNTOUCHED);
}

static bool must_leave(bool strict, enum fate fate, const struct job_facts *job)
{
	return strict || fate == FATE_DRAINED || (job->batch && job->multi_node);
}

static enum placement end(const struct job_facts *job)
{
	return job->on_batch_host ? PLACE_REFUSE : PLACE_END;
}

enum placement placement_decide(enum mode_kind mode, const struct record *node, enum fate fate,
				const struct job_facts *job)
{
	bool strict = mode == MODE_STRICT;

	if (!placement_in_question(mode, node, fate) || !must_leave(strict, fate, job))
		return PLACE_RUN;
	if (!job->running)
		return job->requeued && fate != FATE_DRAINED && job->can_avoid_node ? PLACE_EXCLUDE : PLACE_RUN;

	/*
	 * Work may be under way, and a strict mode may be a single step's. The plugin
	 * refuses strict steps itself.
	 */
	if (!job->held_back)
		return !job->batch && job->multi_node && fate == FATE_DRAINED ? PLACE_REFUSE : PLACE_RUN;

	if (!job->batch || !job->requeueable)
		return strict || job->multi_node ? end(job) : PLACE_RUN;
	if (fate == FATE_DRAINED)
		return PLACE_MOVE;
	if (job->can_avoid_node && job->moves < MOST_MOVES)
		return PLACE_MOVE_AND_EXCLUDE;
	return strict ? end(job) : PLACE_RUN;
}
