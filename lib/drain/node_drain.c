#include "drain/node_drain.h"

#include "check/stages.h"
#include "util/log.h"
#include "util/paths.h"
#include "util/wall_clock.h"

/* Checks take turns at the history, so that one drain is made and each thing is told once. */
#define LONG_WAIT (8 * SECOND)
#define SHORT_WAIT SECOND

/* A job start on a sound node does not wait: whatever it would save, the next check finds again. */
static int64_t patience(const struct check *check, const struct failed_step *step)
{
	enum depth depth = check->options.depth;

	if (step || depth == DEPTH_HEALTH || (depth == DEPTH_JOB && check->record.severity == SEVERITY_FAIL))
		return LONG_WAIT;
	return event_log_is_pending(&check->history.log) ? SHORT_WAIT : 0;
}

static struct drain drain_of(struct check *check, struct drain_memory *memory)
{
	enum depth depth = check->options.depth;

	return (struct drain){
		.caller = depth == DEPTH_HEALTH ? CALLER_HEALTH : depth == DEPTH_JOB ? CALLER_PROLOG : CALLER_STEP,
		.node = check->node,
		.config = &check->config,
		.own = {
			.snapshot = check->snapshot,
			.queries = check->queries,
			.history = &check->history,
			.verdict = check->verdict,
			.memory = memory,
			.stamp = { .version = IB_CHECK_VERSION, .checked = wall_clock_now(), .has_bad_config = check->has_bad_config },
			.is_cut_off = check->record.is_cut_off,
			.is_unsettled = check->is_unsettled,
		},
	};
}

/* A job start logs all that it does about a failure, and the health check only what is new. */
static void log_outcome(const struct check *check, const struct drain *drain)
{
	bool is_prolog = drain->caller == CALLER_PROLOG && check->record.severity == SEVERITY_FAIL;
	const char *summary = check->record.summary;

	if (drain->outcome == OUTCOME_DRAINED)
		log_line(LOG_WARNING, "drained the node: %s", drain->reason);
	else if (drain->outcome == OUTCOME_NEW_REASON)
		log_line(LOG_NOTICE, "gave the drain a new reason: %s", drain->reason);
	else if (drain->outcome == OUTCOME_RETURNED)
		log_line(LOG_NOTICE, "undrained the node, as %s: %s", drain->why, drain->reason);
	else if (drain->outcome == OUTCOME_ADMINS && is_prolog)
		log_line(LOG_NOTICE, "left an admin's drain as it is: %s", summary);
	else if (drain->outcome != OUTCOME_WITHHELD || !drain->why || !(is_prolog || drain->is_changed))
		return;
	else if (drain->withheld == IN_SERVICE_OBSERVE)
		log_line(LOG_WARNING, "would drain the node, but only observes: %s", summary);
	else
		log_line(LOG_WARNING, "did not drain the node, as %s: %s", drain->why, summary);
}

static int decide(struct check *check, const struct failed_step *step, enum drain_result *result,
		  struct error *error)
{
	struct drain_memory *memory = history_of_node(&check->history, check->node);

	if (!memory)
		return error_set(error, "out of memory");
	enum drain_owner owner = memory->owner;
	struct drain drain = drain_of(check, memory);
	enum drain_step first = check->is_overtaken ? STEP_DONE : drain_decide(&drain);
	int status = first || event_log_is_pending(&check->history.log)
			     ? node_drain_ask(check, step, &drain, first, error)
			     : 0;

	if (check->is_overtaken)
		return 0;
	if (drain.was_resumed)
		log_line(LOG_NOTICE, "an admin resumed the node, so its history no longer counts: %s",
			 check->record.summary);
	if (drain.was_judged_again || memory->owner != owner || verdict_endangers_fabric(check->verdict))
		check_conclude(check);
	if (status == 0) {
		log_outcome(check, &drain);
		*result = drain_result_of(&drain);
	}
	return status;
}

int node_drain_update(struct check *check, const struct failed_step *step, enum drain_result *result,
		      struct error *error)
{
	bool matters = check->options.depth == DEPTH_HEALTH || check->record.severity == SEVERITY_FAIL;
	int status = 0;

	*result = DRAIN_NOT_TRIED;
	if (check->missed_lock || (!check->snapshot && !step))
		return 0;
	if (node_history_hold(check, clock_uptime() + patience(check, step), error) < 0)
		return matters ? -1 : 0;
	status = decide(check, step, result, error);
	node_history_release(check);
	return status;
}
