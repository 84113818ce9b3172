#include "policy/drain.h"

#include "policy/max_drained.h"
#include "policy/outage.h"
#include "policy/own_check.h"
#include "policy/publish.h"
#include "policy/shared_losses.h"

/* How often a drain that is one too many waits for later ones to give way. */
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

static bool fails(const struct drain *drain)
{
	return drain->finding.severity == SEVERITY_FAIL;
}

static enum drain_step review(struct drain *drain)
{
	if (!drain->self)
		return !is_own(drain) || own_check_must_ask(drain) ? STEP_LOAD_NODE : STEP_DONE;
	if (is_own(drain))
		own_check_review(drain);
	return STEP_DONE;
}

/* Ends with a table, unless the node has to wait for its turn. */
static enum drain_step get_table(struct drain *drain)
{
	if (drain->table)
		return STEP_DONE;
	enum drain_step step = is_own(drain) ? outage_take_turn(drain) : STEP_DONE;

	return step || drain->turn.answer == TURN_WAIT ? step : STEP_LOAD_TABLE;
}

/* A drain for `flap` is never lifted on the word of other nodes, so such a node does not look. */
static bool wants_to_share(const struct drain *drain)
{
	const struct slurm_node *self = drain->self;

	if (drain->caller == CALLER_STEP || !is_own(drain) ||
	    !verdict_has(drain->own.verdict, CODE_FLAP, SEVERITY_WARN))
		return false;
	return self->drained_by == BY_NOBODY || (self->drained_by == BY_US && shared_losses_is_link_down(self));
}

static enum drain_step share(struct drain *drain)
{
	if (!drain->self || !wants_to_share(drain))
		return STEP_DONE;
	enum drain_step step = get_table(drain);

	if (!step && drain->table &&
	    shared_losses_excuse(&drain->own.history->log, own_check_now(drain), drain->self, drain->table))
		own_check_judge_again(drain);
	return step;
}

static enum drain_step leave(struct drain *drain, enum drain_outcome outcome, const char *why)
{
	drain->outcome = outcome;
	drain->why = why;
	return STEP_DONE;
}

static enum drain_step withhold(struct drain *drain, enum why_in_service withheld, const char *why)
{
	drain->withheld = withheld;
	return leave(drain, OUTCOME_WITHHELD, why);
}

/* Slurm has no conditional update, so the node is read just before each, lest an admin's drain be overwritten. */
static enum drain_step change(struct drain *drain, enum drain_step step, enum drain_outcome outcome,
			      const char *why)
{
	if (is_own(drain) && !drain->is_saved) {
		drain->own.memory->owner = OWNER_UNKNOWN;
		drain->own.memory->must_recount |= outcome == OUTCOME_DRAINED;
		drain->is_saved = true;
		return STEP_SAVE;
	}
	if (drain->last_step != STEP_LOAD_NODE)
		return STEP_LOAD_NODE;
	if (step == STEP_UNDRAIN && fails(drain))
		drain->withheld = IN_SERVICE_MAX_DRAINED;
	leave(drain, outcome, why);
	drain->stage++;
	return step;
}

static enum resume resume_for_code(const struct drain *drain, enum code code)
{
	if (!drain->config->verify[code])
		return RESUME_WHEN_CLEAN;
	return code == CODE_ERRORS ? RESUME_BY_HAND_ERRORS : RESUME_BY_VERIFY;
}

/* Who may lift a drain that is made, or given a new reason, now. */
static enum resume resume_for(const struct drain *drain)
{
	if (!is_own(drain))
		return drain->caller == CALLER_TRAFFIC ? RESUME_BY_VERIFY
						       : resume_for_code(drain, drain->finding.code);
	for_each_finding(finding, drain->own.verdict)
		if (finding->severity == SEVERITY_FAIL && resume_for_code(drain, finding->code))
			return resume_for_code(drain, finding->code);
	bool is_third = drain->self->drained_by == BY_NOBODY && own_check_is_third_drain(drain);

	return is_third ? RESUME_BY_HAND_REPEATED : RESUME_WHEN_CLEAN;
}

static enum drain_step put_reason(struct drain *drain, enum drain_outcome outcome)
{
	char summary[SUMMARY_SIZE];

	reason_summarize(summary, &drain->finding);
	reason_compose(drain->reason, summary, resume_for(drain));
	return change(drain, STEP_DRAIN, outcome, NULL);
}

static enum drain_step give_back(struct drain *drain, const char *why)
{
	text_copy(drain->reason, sizeof(drain->reason), drain->self->ours.text);
	return change(drain, STEP_UNDRAIN, OUTCOME_RETURNED, why);
}

static const char *why_sound(const struct reason *reason)
{
	if (reason->code == CODE_FLAP)
		return "its link has not been lost so often lately";
	return reason->code == CODE_ERRORS ? "its link has shown no errors lately" : "it is mended";
}

/* A node that could not look at the others yet keeps its reason, as its losses may be shared. */
static bool is_outdated(const struct drain *drain, const struct reason *reason)
{
	return own_check_is_due(drain) && (drain->finding.code != CODE_FLAP || drain->turn.answer != TURN_WAIT) &&
	       (reason->code != (int)drain->finding.code ||
		reason->endangers_fabric != drain->finding.endangers_fabric ||
		resume_for(drain) != RESUME_WHEN_CLEAN);
}

/* A drain that waits for an admin keeps its reason, so that a later fault cannot hide why. */
static enum drain_step act_on_own_drain(struct drain *drain)
{
	const struct reason *reason = &drain->self->ours;
	struct drain_memory *memory = drain->own.memory;
	bool lifts_itself = reason->resume == RESUME_WHEN_CLEAN;

	/* A test that is running has the last word. So a resume during one is never a health check's. */
	bool may_return = lifts_itself && drain->caller == CALLER_HEALTH && !drain->is_under_test;

	if (lifts_itself && own_check_reason_is_edited(drain))
		return leave(drain, OUTCOME_ADMINS, "an admin has edited its reason");
	if (may_return && memory->clean_since &&
	    own_check_now(drain) - memory->clean_since >= drain->config->resume_after)
		return give_back(drain, why_sound(reason));
	if (lifts_itself && is_outdated(drain, reason)) {
		memory->must_recount |= reason->endangers_fabric;
		return put_reason(drain, OUTCOME_NEW_REASON);
	}

	/* 22.05 replaces a reason that already has the words which it would append, so they must not stay. */
	if (reason->appended) {
		text_copy(drain->reason, sizeof(drain->reason), reason->text);
		return change(drain, STEP_DRAIN, OUTCOME_NEW_REASON, NULL);
	}
	if (may_return && memory->must_recount && !reason->endangers_fabric) {
		enum drain_step step = get_table(drain);

		if (step)
			return step;
		if (drain->table && max_drained_is_past(&drain->config->max_drained, drain->self, drain->table))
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

/* A result holds for the drain that was tested. A fault also holds a newer one, if a health check would lift it. */
static enum drain_step act_on_tested_drain(struct drain *drain)
{
	if (!is_drain_as_tested(drain) && (!fails(drain) || drain->self->ours.resume != RESUME_WHEN_CLEAN))
		return leave(drain, OUTCOME_OURS, "it was drained anew during the test");
	if (!fails(drain))
		return give_back(drain, "it has passed a test with traffic");
	return drain->config->observe ? leave(drain, OUTCOME_OURS, "Action=observe")
				      : put_reason(drain, OUTCOME_NEW_REASON);
}

static enum drain_step act_on_ours(struct drain *drain)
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

static enum drain_step drain_within_cap(struct drain *drain)
{
	const struct max_drained *cap = &drain->config->max_drained;
	enum drain_step step = get_table(drain);

	if (step)
		return step;
	if (!drain->table && drain->own.memory->withheld == IN_SERVICE_MAX_DRAINED)
		return withhold(drain, IN_SERVICE_MAX_DRAINED, "MaxDrained was reached when it last counted");
	if (!drain->table)
		return withhold(drain, IN_SERVICE_OUTAGE, "so many nodes fail that it waits for its turn");
	if (cap->spares_partitions && !drain->partitions)
		return STEP_LOAD_PARTITIONS;
	struct cap_ruling ruling = max_drained_rule(cap, drain->self, drain->table, drain->partitions);

	if (ruling.answer != CAP_KEEP)
		return withhold(drain, IN_SERVICE_MAX_DRAINED, ruling.why);
	return put_reason(drain, OUTCOME_DRAINED);
}

static enum drain_step act(struct drain *drain)
{
	const struct slurm_node *self = drain->self;

	if (self && self->drained_by == BY_ADMIN)
		return leave(drain, OUTCOME_ADMINS, "an admin has drained it");
	if (self && self->drained_by == BY_US)
		return act_on_ours(drain);
	if (drain->caller == CALLER_TRAFFIC && drain->before->drained_by != BY_NOBODY)
		return leave(drain, OUTCOME_RESUMED, "somebody resumed it during the test");
	if (!fails(drain) || (!self && !drain->config->observe))
		return STEP_DONE;
	if (self && self->busy)
		return withhold(drain, IN_SERVICE_NODE_BUSY, "it is down or rebooting");
	if (self && self->maintenance)
		return withhold(drain, IN_SERVICE_MAINTENANCE, "it is under a MAINT reservation");
	if (is_own(drain) && !own_check_is_due(drain))
		return withhold(drain, IN_SERVICE_FIRST_FAILURE, NULL);
	if (drain->config->observe)
		return withhold(drain, IN_SERVICE_OBSERVE, "Action=observe");

	/* One job across a link at 1X SDR can stall the fabric, so the cap does not hold for that. */
	return drain->finding.endangers_fabric ? put_reason(drain, OUTCOME_DRAINED) : drain_within_cap(drain);
}

/* Counts again after a drain, and undoes it if it is one too many. max_drained.h says why that is enough. */
static enum drain_step confirm(struct drain *drain)
{
	if (drain->outcome != OUTCOME_DRAINED || drain->finding.endangers_fabric)
		return STEP_DONE;
	drain->needs_fresh_table = true;
	if (drain->last_step == STEP_DRAIN || drain->last_step == STEP_PAUSE)
		return STEP_LOAD_TABLE;
	const struct slurm_node *self =
		drain->last_step == STEP_LOAD_NODE ? drain->self : node_table_find(drain->table, drain->node);

	if (!self || self->drained_by != BY_US)
		return self && self->drained_by == BY_ADMIN
			       ? STEP_DONE
			       : withhold(drain, IN_SERVICE_FIRST_FAILURE, "somebody has just resumed it");
	struct cap_ruling ruling =
		max_drained_rule(&drain->config->max_drained, self, drain->table, drain->partitions);

	if (ruling.answer == CAP_KEEP)
		return STEP_DONE;
	if (ruling.answer == CAP_WAIT && drain->recounts++ < MOST_RECOUNTS)
		return STEP_PAUSE;
	return change(drain, STEP_UNDRAIN, OUTCOME_WITHHELD, ruling.why);
}

/* Each stage returns the step that it needs, and is then run again; or STEP_DONE. */
static enum drain_step run_stage(struct drain *drain)
{
	bool is_own_stage = drain->stage == STAGE_REMEMBER || drain->stage >= STAGE_SETTLE;

	if (is_own_stage && !is_own(drain))
		return STEP_DONE;
	switch (drain->stage) {
	case STAGE_REMEMBER:
		own_check_remember(drain);
		return STEP_DONE;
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
		return STEP_DONE;
	default:
		return drain->self || publish_is_due(drain) ? publish_note(drain) : STEP_DONE;
	}
}

enum drain_step drain_decide(struct drain *drain)
{
	enum drain_step step = STEP_DONE;

	while (drain->stage < STAGE_END && !(step = run_stage(drain)))
		drain->stage++;
	return drain->last_step = step;
}

bool drain_is_settled(const struct drain *drain)
{
	return drain->stage >= STAGE_PUBLISH;
}

void drain_forget_note(struct drain *drain)
{
	drain->own.memory->stamp = 0;
}

enum drain_result drain_result_of(const struct drain *drain)
{
	if (!fails(drain) || drain->config->observe)
		return DRAIN_NOT_TRIED;
	return drain->outcome == OUTCOME_WITHHELD || drain->outcome == OUTCOME_RETURNED ? DRAIN_WITHHELD
											: DRAIN_IN_FORCE;
}
