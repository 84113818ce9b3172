#include "job/placement.h"

/* Whether its links work now, so that a job which cannot be moved has a fair chance. */
static bool fails_only_for_its_past(const struct verdict *verdict)
{
	for_each_finding(finding, verdict)
		if (finding->severity == SEVERITY_FAIL && finding->code != CODE_FLAP &&
		    finding->code != CODE_ERRORS)
			return false;
	return true;
}

/* Whether the worst finding often goes away by itself. */
static bool may_pass(const struct verdict *verdict)
{
	enum code code = verdict->severity > SEVERITY_INFO ? verdict->findings[0].code : CODE_COUNT;

	return code == CODE_DOWN || code == CODE_INIT || code == CODE_ABSENT || code == CODE_HUNG ||
	       code == CODE_VERBS || code == CODE_NO_SM || code == CODE_UNREADABLE;
}

static bool turns_away(enum mode_kind mode, bool is_multi_node_batch, const struct node_facts *node)
{
	if (node->drain == DRAIN_IN_FORCE || (mode == MODE_STRICT && !record_suits_strict(node->record)))
		return true;
	return mode != MODE_OFF && is_multi_node_batch && node->record->is_cut_off &&
	       (node->is_past_cap || node->is_booting);
}

bool placement_is_in_question(enum mode_kind mode, const struct node_facts *node)
{
	return turns_away(mode, true, node);
}

bool placement_wants_exclusion(const struct job_facts *facts, const struct node_facts *node)
{
	const struct job *job = facts->job;

	return job->is_batch && job->is_requeueable && node->drain != DRAIN_IN_FORCE && !node->is_booting &&
	       turns_away(facts->mode, job->is_multi_node, node);
}

/* A drain or an exclusion keeps the job away. A node that has lost its fabric is waited for, however long. */
static bool is_worth_moving(const struct job_facts *facts, const struct node_facts *node)
{
	if (node->drain == DRAIN_IN_FORCE || node->record->is_cut_off)
		return true;
	return facts->tries < MOST_TRIES && (facts->can_exclude || !facts->needs_node || may_pass(node->verdict));
}

enum placement placement_decide(const struct job_facts *facts, const struct node_facts *node)
{
	const struct job *job = facts->job;
	bool needs_faulty_link =
		node->drain == DRAIN_IN_FORCE && job->is_multi_node && !fails_only_for_its_past(node->verdict);

	if (job->is_over || !turns_away(facts->mode, job->is_batch && job->is_multi_node, node))
		return PLACE_RUN;

	/* A job that has started is not moved, as work may be lost. The plugin itself refuses its strict steps. */
	if (!facts->is_starting)
		return !job->is_batch && needs_faulty_link ? PLACE_REFUSE : PLACE_RUN;
	if (job->is_batch && job->is_requeueable && is_worth_moving(facts, node))
		return PLACE_MOVE;
	if (facts->mode != MODE_STRICT && !needs_faulty_link)
		return PLACE_RUN;

	/* Slurm passes no message to the srun of a suspended job. */
	return job->starts_here || (job->is_suspended && !job->is_batch) ? PLACE_REFUSE : PLACE_END;
}
