#include "policy/placement.h"

static bool fails_only_for_its_past(const struct verdict *verdict)
{
	for_each_finding(finding, verdict)
		if (finding->severity == SEVERITY_FAIL && finding->code != CODE_FLAP &&
		    finding->code != CODE_ERRORS)
			return false;
	return verdict->severity == SEVERITY_FAIL;
}

enum fault placement_fault(const struct verdict *verdict, bool has_lasted)
{
	if (fails_only_for_its_past(verdict))
		return FAULT_OVER;
	if (has_lasted || verdict->severity <= SEVERITY_NOTE)
		return FAULT_LASTING;
	switch (verdict->findings[0].code) {
	case CODE_DOWN:
	case CODE_INIT:
	case CODE_ABSENT:
	case CODE_HUNG:
	case CODE_VERBS:
	case CODE_NO_SM:
	case CODE_UNREADABLE:
		return FAULT_MAY_PASS;
	default:
		return FAULT_LASTING;
	}
}

bool placement_in_question(enum mode_kind mode, const struct node_facts *node)
{
	return node->drain == DRAIN_IN_FORCE || (node->drain == DRAIN_WITHHELD && !node->record->usable) ||
	       (mode == MODE_STRICT && !record_suits_strict(node->record));
}

/* Slurm passes no message to the srun of a suspended job. */
static enum placement end(const struct job_facts *job)
{
	return job->on_batch_host || (job->suspended && !job->batch) ? PLACE_REFUSE : PLACE_END;
}

enum placement placement_decide(enum mode_kind mode, const struct node_facts *node, const struct job_facts *job)
{
	bool strict = mode == MODE_STRICT, drained = node->drain == DRAIN_IN_FORCE;
	bool excludable = !drained && node->fault != FAULT_MAY_PASS && job->can_avoid_node;
	bool needs_faulty_link = drained && job->multi_node && node->fault != FAULT_OVER;

	if (job->running && job->stranded)
		return PLACE_RELAUNCH;
	if (!placement_in_question(mode, node) || !(strict || drained || (job->batch && job->multi_node)))
		return PLACE_RUN;
	if (!job->running)
		return job->requeued && excludable ? PLACE_EXCLUDE : PLACE_RUN;

	/*
	 * Work may be under way, and a strict mode may be a single step's. The plugin refuses strict steps itself.
	 */
	if (!job->held_back)
		return !job->batch && needs_faulty_link ? PLACE_REFUSE : PLACE_RUN;

	if (job->batch && (job->requeueable || job->requeue_forced)) {
		if (drained || (node->fault == FAULT_MAY_PASS && job->moves < MOST_MOVES))
			return PLACE_MOVE;
		if (excludable && job->moves < MOST_MOVES)
			return PLACE_MOVE_AND_EXCLUDE;
	}
	return strict || needs_faulty_link ? end(job) : PLACE_RUN;
}
