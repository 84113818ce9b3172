#include "policy/placement.h"

static bool fails_only_for_its_past(const struct verdict *verdict)
{
	for_each_finding(finding, verdict)
		if (finding->severity == SEVERITY_FAIL && finding->code != CODE_FLAP &&
		    finding->code != CODE_ERRORS)
			return false;
	return true;
}

bool placement_may_pass(int code)
{
	return code == CODE_DOWN || code == CODE_INIT || code == CODE_ABSENT || code == CODE_HUNG ||
	       code == CODE_VERBS || code == CODE_NO_SM || code == CODE_UNREADABLE;
}

enum objection placement_objection(enum mode_kind mode, bool is_multi_node_batch, const struct node_facts *node)
{
	const struct verdict *verdict = node->verdict;
	bool lasts = node->has_lasted || verdict->severity <= SEVERITY_INFO ||
		     !placement_may_pass(verdict->findings[0].code);
	bool lacks_port =
		node->drain == DRAIN_WITHHELD && !node->record->usable && is_multi_node_batch && mode != MODE_OFF;

	if (node->drain == DRAIN_IN_FORCE)
		return fails_only_for_its_past(verdict) ? OBJECTION_PAST_FAULT : OBJECTION_DRAINED;
	if (lacks_port && node->record->is_cut_off)
		return lasts ? OBJECTION_STILL_CUT_OFF : OBJECTION_CUT_OFF;
	if (lacks_port || (mode == MODE_STRICT && !record_suits_strict(node->record)))
		return lasts ? OBJECTION_LASTING_FAULT : OBJECTION_NEW_FAULT;
	return OBJECTION_NONE;
}

bool placement_excludes(enum objection objection)
{
	return objection == OBJECTION_LASTING_FAULT || objection == OBJECTION_STILL_CUT_OFF;
}

/* A job that excludes its faulty nodes has fewer to visit after each move, so only one that does not is counted. */
bool placement_counts(enum objection objection)
{
	return objection == OBJECTION_NEW_FAULT;
}

enum placement placement_decide(enum mode_kind mode, enum objection objection, const struct job_facts *job)
{
	bool needs_faulty_link = objection == OBJECTION_DRAINED && job->multi_node;

	if (objection == OBJECTION_NONE || !job->running)
		return PLACE_RUN;

	/* Work may be under way, and a strict mode may be one step's. The plugin refuses strict steps itself. */
	if (!job->has_not_started)
		return !job->batch && needs_faulty_link ? PLACE_REFUSE : PLACE_RUN;

	/* Even under --no-requeue: nothing of it has run, and here nothing could. */
	if (objection >= OBJECTION_CUT_OFF)
		return PLACE_MOVE;
	if (job->batch && job->requeueable &&
	    (objection >= OBJECTION_PAST_FAULT ||
	     (job->moves < MOST_MOVES && (objection == OBJECTION_NEW_FAULT || job->can_avoid))))
		return PLACE_MOVE;
	if (mode != MODE_STRICT && !needs_faulty_link)
		return PLACE_RUN;

	/* Slurm passes no message to the srun of a suspended job. */
	return job->on_first_node || (job->suspended && !job->batch) ? PLACE_REFUSE : PLACE_END;
}
