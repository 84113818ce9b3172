#include "drain/drain.h"

#include "drain/max_drained.h"

/* How often a node that is past the cap counts again, while it waits for later drains to be undone. */
#define MOST_RECOUNTS 10

enum stage {
	STAGE_REMEMBER,
	STAGE_REVIEW,
	STAGE_SHARE,
	STAGE_ACT,
	STAGE_CONFIRM,
	STAGE_SETTLE,
	STAGE_PUBLISH,
	STAGE_END,
};

static bool is_own(const struct drain *drain)
{
	return drain->caller <= CALLER_HEALTH;
}

static bool is_exempt(const struct drain *drain)
{
	return max_drained_exempts(&drain->config->max_drained, drain->finding.endangers_fabric,
				   drain->finding.has_lost_fabric);
}

static enum drain_request review(struct drain *drain)
{
	if (!drain->self)
		return !is_own(drain) || own_check_must_ask(drain) ? DO_LOAD_NODE : DO_NOTHING;
	if (is_own(drain))
		own_check_review(drain);
	return DO_NOTHING;
}

/* Returns requests until the table is loaded. It stays NULL if the node has to wait for its turn. */
static enum drain_request get_table(struct drain *drain)
{
	if (drain->table)
		return DO_NOTHING;
	enum drain_request request = is_own(drain) ? outage_take_turn(drain) : DO_NOTHING;

	return request || drain->turn.answer == TURN_WAIT ? request : DO_LOAD_TABLE;
}

static enum drain_request share(struct drain *drain)
{
	if (!drain->self || !shared_losses_must_compare(drain))
		return DO_NOTHING;
	enum drain_request request = get_table(drain);

	if (!request && drain->table)
		shared_losses_discount(drain);
	return request;
}

static enum drain_request leave(struct drain *drain, enum drain_outcome outcome, const char *why)
{
	drain->outcome = outcome;
	drain->why = why;
	return DO_NOTHING;
}

static enum drain_request leave_in_service(struct drain *drain, enum why_in_service why_in_service, const char *why)
{
	drain->why_in_service = why_in_service;
	return leave(drain, OUTCOME_LEFT_IN_SERVICE, why);
}

/* Slurm has no conditional update, so the node is read just before each, lest an admin's drain be overwritten. */
static enum drain_request change(struct drain *drain, enum drain_request request, enum drain_outcome outcome,
				 const char *why)
{
	if (is_own(drain) && !drain->is_saved) {
		drain->own.memory->owner = OWNER_UNKNOWN;
		if (outcome == OUTCOME_DRAINED)
			drain->own.memory->must_recount = drain->own.memory->is_unconfirmed = true;
		drain->is_saved = true;
		return DO_SAVE;
	}
	if (drain->last_request != DO_LOAD_NODE)
		return DO_LOAD_NODE;
	if (request == DO_UNDRAIN && drain_node_fails(drain))
		drain->why_in_service = IN_SERVICE_MAX_DRAINED;
	leave(drain, outcome, why);
	drain->stage++;
	return request;
}

/* Who may lift a drain that is made, or given a new reason, now. */
static enum resume resume_for(const struct drain *drain, enum code code)
{
	if (drain->caller == CALLER_TRAFFIC)
		return RESUME_BY_VERIFY;
	if (drain->config->verify[code])
		return code == CODE_ERRORS ? RESUME_BY_HAND_ERRORS : RESUME_BY_VERIFY;
	bool is_new = is_own(drain) && drain->self && drain->self->drained_by == BY_NOBODY;

	return is_new && own_check_is_third_drain(drain) ? RESUME_BY_HAND_REPEATED : RESUME_WHEN_CLEAN;
}

static enum drain_request put_reason(struct drain *drain, const struct node_finding *finding,
				     enum drain_outcome outcome)
{
	char summary[SUMMARY_SIZE];

	reason_summarize(summary, finding);
	reason_compose(drain->reason, summary, resume_for(drain, finding->code));
	return change(drain, DO_DRAIN, outcome, NULL);
}

static enum drain_request give_back(struct drain *drain, const char *why)
{
	text_copy(drain->reason, sizeof(drain->reason), drain->self->ours.text);
	return change(drain, DO_UNDRAIN, OUTCOME_RETURNED, why);
}

static const char *why_sound(const struct reason *reason)
{
	if (reason->code == CODE_FLAP)
		return "its link has not been lost so often lately";
	return reason->code == CODE_ERRORS ? "its link has shown no errors lately" : "it is mended";
}

/*
 * Whether the reason should gain or lose "fabric lost". It keeps those words while the same port fails, although
 * the history forgets that the port ever worked after a week, or after a boot without a disk.
 */
static bool is_wrong_about_fabric(const struct reason *reason, const struct node_finding *finding)
{
	struct node_finding named;

	if (!reason->has_lost_fabric || finding->has_lost_fabric)
		return reason->has_lost_fabric != finding->has_lost_fabric;
	return !reason_read_finding(reason->text, &named) || strcmp(named.subject, finding->subject) != 0;
}

/* Whether the drain needs a new reason. That is not `flap` until the node has compared its losses with others'. */
static bool is_outdated(const struct drain *drain, const struct reason *reason)
{
	return own_check_is_due(drain) && (drain->finding.code != CODE_FLAP || drain->turn.answer != TURN_WAIT) &&
	       (reason->code != (int)drain->finding.code ||
		reason->endangers_fabric != drain->finding.endangers_fabric ||
		is_wrong_about_fabric(reason, &drain->finding));
}

/* A drain that waits for an admin keeps its reason, so that a later fault cannot hide why. */
static enum drain_request act_on_own_drain(struct drain *drain)
{
	const struct reason *reason = &drain->self->ours;
	struct drain_memory *memory = drain->own.memory;
	struct node_finding named;
	bool lifts_itself = reason->resume == RESUME_WHEN_CLEAN;
	bool was_exempt =
		max_drained_exempts(&drain->config->max_drained, reason->endangers_fabric, reason->has_lost_fabric);

	/* While a test with traffic runs, only its result may return the node. */
	bool may_return = lifts_itself && drain->caller == CALLER_HEALTH && !drain->is_under_test;

	if (lifts_itself && own_check_reason_is_edited(drain))
		return leave(drain, OUTCOME_ADMINS, "an admin has edited its reason");

	/* Verify= may have gained the drain's code since it was made. */
	if (lifts_itself && reason_read_finding(reason->text, &named) && drain->config->verify[named.code])
		return put_reason(drain, &named, OUTCOME_NEW_REASON);
	if (may_return && memory->clean_since &&
	    own_check_now(drain) - memory->clean_since >= drain->config->resume_after)
		return give_back(drain, why_sound(reason));
	if (lifts_itself && is_outdated(drain, reason)) {
		memory->must_recount |= was_exempt;
		return put_reason(drain, &drain->finding, OUTCOME_NEW_REASON);
	}

	/* What Slurm appended is removed, as 22.05 would replace the whole reason rather than append it twice. */
	if (reason->appended) {
		text_copy(drain->reason, sizeof(drain->reason), reason->text);
		return change(drain, DO_DRAIN, OUTCOME_NEW_REASON, NULL);
	}
	if (may_return && memory->must_recount && !was_exempt) {
		enum drain_request request = get_table(drain);

		if (request)
			return request;
		if (drain->table && max_drained_is_past(&drain->config->max_drained, drain->self, drain->table,
							memory->is_unconfirmed))
			return give_back(drain, "MaxDrained is passed");
		memory->must_recount = !drain->table;
	}
	return leave(drain, OUTCOME_OURS, "it is drained already");
}

static bool is_drain_as_tested(const struct drain *drain)
{
	const struct slurm_node *before = drain->before, *self = drain->self;

	return before->drained_by == BY_US && before->reason_time == self->reason_time &&
	       strcmp(before->ours.text, self->ours.text) == 0;
}

/* A pass lifts only the drain that was tested. A failure also replaces a newer one that is not "by hand". */
static enum drain_request act_on_tested_drain(struct drain *drain)
{
	if (!is_drain_as_tested(drain) &&
	    (!drain_node_fails(drain) || drain->self->ours.resume != RESUME_WHEN_CLEAN))
		return leave(drain, OUTCOME_OURS, "it was drained anew during the test");
	if (!drain_node_fails(drain))
		return give_back(drain, "it has passed a test with traffic");
	return drain->config->observe ? leave(drain, OUTCOME_OURS, "Action=observe")
				      : put_reason(drain, &drain->finding, OUTCOME_NEW_REASON);
}

static enum drain_request act_on_ours(struct drain *drain)
{
	if (drain->self->busy)
		return leave(drain, OUTCOME_OURS, "it is down or rebooting");
	if (drain->caller == CALLER_TRAFFIC)
		return act_on_tested_drain(drain);
	if (drain->config->observe)
		return leave(drain, OUTCOME_OURS, "Action=observe");
	if (drain->caller == CALLER_SWEEP || drain->caller == CALLER_STEP)
		return leave(drain, OUTCOME_OURS, "it is drained already");
	return act_on_own_drain(drain);
}

static enum drain_request drain_within_cap(struct drain *drain)
{
	const struct max_drained *cap = &drain->config->max_drained;
	enum drain_request request = get_table(drain);

	if (request)
		return request;
	if (!drain->table && drain->own.memory->why_in_service == IN_SERVICE_MAX_DRAINED)
		return leave_in_service(drain, IN_SERVICE_MAX_DRAINED,
					"MaxDrained was reached when it last counted");
	if (!drain->table)
		return leave_in_service(drain, IN_SERVICE_OUTAGE, "so many nodes fail that it waits for its turn");
	if (cap->is_default && !drain->partitions)
		return DO_LOAD_PARTITIONS;
	struct cap_ruling ruling = max_drained_rule(cap, drain->self, drain->table, drain->partitions);

	if (ruling.answer != CAP_KEEP)
		return leave_in_service(drain, IN_SERVICE_MAX_DRAINED, ruling.why);
	return put_reason(drain, &drain->finding, OUTCOME_DRAINED);
}

static enum drain_request act(struct drain *drain)
{
	const struct slurm_node *self = drain->self;

	if (self && self->drained_by == BY_ADMIN)
		return leave(drain, OUTCOME_ADMINS, "an admin has drained it");
	if (self && self->drained_by == BY_US)
		return act_on_ours(drain);
	if (drain->caller == CALLER_TRAFFIC && drain->before->drained_by != BY_NOBODY)
		return leave(drain, OUTCOME_RESUMED, "somebody resumed it during the test");
	if (!drain_node_fails(drain) || (!self && !drain->config->observe))
		return DO_NOTHING;
	if (self && self->busy)
		return leave_in_service(drain, IN_SERVICE_NODE_BUSY, "it is down or rebooting");
	if (self && self->maintenance)
		return leave_in_service(drain, IN_SERVICE_MAINTENANCE, "it is under a MAINT reservation");
	if (is_own(drain) && !own_check_is_due(drain))
		return leave_in_service(drain, IN_SERVICE_FIRST_FAILURE, NULL);
	if (drain->config->observe)
		return leave_in_service(drain, IN_SERVICE_OBSERVE, "Action=observe");
	return is_exempt(drain) ? put_reason(drain, &drain->finding, OUTCOME_DRAINED) : drain_within_cap(drain);
}

/* Counts again after a drain, and undoes it if it is one too many. max_drained.h says why that is enough. */
static enum drain_request confirm(struct drain *drain)
{
	if (drain->outcome != OUTCOME_DRAINED || is_exempt(drain))
		return DO_NOTHING;
	drain->needs_fresh_table = true;
	if (drain->last_request == DO_DRAIN || drain->last_request == DO_PAUSE)
		return DO_LOAD_TABLE;
	const struct slurm_node *self =
		drain->last_request == DO_LOAD_NODE ? drain->self : node_table_find(drain->table, drain->node);

	if (!self || self->drained_by != BY_US)
		return self && self->drained_by == BY_ADMIN
			       ? DO_NOTHING
			       : leave_in_service(drain, IN_SERVICE_FIRST_FAILURE, "somebody has just resumed it");
	struct cap_ruling ruling =
		max_drained_rule(&drain->config->max_drained, self, drain->table, drain->partitions);

	if (ruling.answer == CAP_KEEP)
		return DO_NOTHING;
	if (ruling.answer == CAP_WAIT && drain->recounts++ < MOST_RECOUNTS)
		return DO_PAUSE;
	return change(drain, DO_UNDRAIN, OUTCOME_LEFT_IN_SERVICE, ruling.why);
}

/* Each stage returns the request that it needs, and is then run again; or DO_NOTHING. */
static enum drain_request run_stage(struct drain *drain)
{
	bool is_own_stage = drain->stage == STAGE_REMEMBER || drain->stage >= STAGE_SETTLE;

	if (is_own_stage && !is_own(drain))
		return DO_NOTHING;
	switch (drain->stage) {
	case STAGE_REMEMBER:
		own_check_remember(drain);
		week_remember(drain);
		return DO_NOTHING;
	case STAGE_REVIEW:
		return review(drain);
	case STAGE_SHARE:
		return share(drain);
	case STAGE_ACT:
		return act(drain);
	case STAGE_CONFIRM:
		return confirm(drain);
	case STAGE_SETTLE:
		own_check_settle(drain);
		week_settle(drain, resume_for(drain, drain->finding.code));
		return DO_NOTHING;
	default:
		return drain->self || publish_is_due(drain) ? publish_note(drain) : DO_NOTHING;
	}
}

enum drain_request drain_decide(struct drain *drain)
{
	enum drain_request request = DO_NOTHING;

	while (drain->stage < STAGE_END && !(request = run_stage(drain)))
		drain->stage++;
	return drain->last_request = request;
}

bool drain_is_settled(const struct drain *drain)
{
	return drain->stage >= STAGE_PUBLISH;
}

void drain_start_over(struct drain *drain)
{
	if (drain_is_settled(drain)) {
		drain->stage = STAGE_END;
		return;
	}
	drain->stage = STAGE_REMEMBER;
	drain->last_request = DO_NOTHING;
	drain->self = NULL;
}
