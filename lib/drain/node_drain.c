/*
 * A call to the controller can take a minute, so the history is saved and unlocked around each, and other checks of
 * the node go on meanwhile. A check that is about to drain the node, or to tell jobs of link events, shows that by
 * a marker: a locked file, which ends with its process. The others then leave that work to it.
 */
#include "drain/node_drain.h"

#include <errno.h>
#include <sys/random.h>

#include "drain/drainer.h"
#include "slurm/cluster.h"
#include "slurm/nodes.h"
#include "util/file.h"
#include "util/log.h"

struct update {
	struct check *check;
	const struct failed_step *step;
	struct drain drain;
	struct drainer drainer;
	int marker;	     /* this check is changing the node's drain; or -1 */
	bool is_left_to_it;  /* another check is doing that */
	int64_t waits_until; /* for that check; 0 before the wait */
	bool is_concluded;
};

/* Returns -1 if another check has the marker until the deadline. */
static int take_marker(const char *work, const char *node, int64_t deadline)
{
	int marker = drainer_open_marker(work, node);

	if (marker >= 0 && file_lock(marker, deadline) == 0)
		return marker;
	file_close(marker);
	return -1;
}

/* Testing the marker locks it for a moment. The caller has the history's lock, so no other check sees that. */
static bool is_another_draining(const struct update *update)
{
	if (update->marker >= 0)
		return false;
	int marker = take_marker("draining", update->check->node, 0);

	file_close(marker);
	return marker < 0 && errno == EWOULDBLOCK;
}

/* A job start logs all that it does about a failure, and the health check only what is new. */
static void log_outcome(const struct check *check, const struct drain *drain)
{
	bool is_prolog = drain->caller == CALLER_PROLOG && drain_node_fails(drain);
	char summary[SUMMARY_SIZE] = "";

	reason_summarize_verdict(summary, check->verdict);
	if (drain->outcome == OUTCOME_DRAINED)
		log_line(LOG_WARNING, "drained the node: %s", drain->reason);
	else if (drain->outcome == OUTCOME_NEW_REASON)
		log_line(LOG_NOTICE, "gave the drain a new reason: %s", drain->reason);
	else if (drain->outcome == OUTCOME_RETURNED)
		log_line(LOG_NOTICE, "undrained the node, as %s: %s", drain->why, drain->reason);
	else if (drain->outcome == OUTCOME_ADMINS && is_prolog)
		log_line(LOG_NOTICE, "left an admin's drain as it is: %s", summary);
	else if (drain->outcome != OUTCOME_LEFT_IN_SERVICE || !drain->why || !(is_prolog || drain->is_changed))
		return;
	else if (drain->why_in_service == IN_SERVICE_OBSERVE)
		log_line(LOG_WARNING, "would drain the node, but only observes: %s", summary);
	else
		log_line(LOG_WARNING, "did not drain the node, as %s: %s", drain->why, summary);
}

/* The outcome is logged before another check can act on it, and before the note, whose calls may take long. */
static void conclude(struct update *update)
{
	const struct drain *drain = &update->drain;

	if (update->is_concluded)
		return;
	if (drain->was_resumed)
		log_line(LOG_NOTICE, "an admin resumed the node, so its history no longer counts: %s",
			 update->check->record.summary);
	if (drain_is_settled(drain) || (drain->outcome == OUTCOME_DRAINED && drain->is_drained))
		log_outcome(update->check, drain);
	file_close(update->marker);
	update->marker = -1;
	update->is_concluded = true;
}

/* Locks the history again, and brings the decision up to date with what other checks have saved there. */
static int catch_up(struct update *update, const struct drain_memory *before, struct error *error)
{
	struct check *check = update->check;
	struct drain *drain = &update->drain;
	int has_changed = node_history_relock(check, error);

	if (has_changed <= 0)
		return has_changed;
	const struct drain_memory *memory = drain->own.memory = history_of_node(&check->history, check->node);

	if (!memory)
		return error_set(error, "out of memory");
	if (update->marker < 0 && (memory->owner != before->owner || memory->reason != before->reason))
		drain_start_over(drain);
	if (drain->outcome == OUTCOME_NONE || drain_is_settled(drain))
		node_record_take_later(check);
	if (drain->outcome == OUTCOME_NONE && !check->is_overtaken)
		own_check_judge_again(drain);
	return 0;
}

static int carry_out(struct update *update, enum drain_request request, struct error *error)
{
	struct drain_memory before = *update->drain.own.memory;
	struct error lock_error;

	if (request == DO_SAVE) {
		update->marker = take_marker("draining", update->check->node, 0);
		return node_history_save(update->check, error);
	}
	if (drain_is_settled(&update->drain))
		conclude(update);
	node_history_release(update->check);
	int status = drainer_carry_out(&update->drainer, &update->drain, request, error);

	/* A controller drops the calls in flight when it is reconfigured, and a job start has no next check. */
	if (status < 0 && request < DO_SAVE && clock_uptime() < update->check->patient_until) {
		clock_sleep(DRAIN_PAUSE);
		status = drainer_carry_out(&update->drainer, &update->drain, request, error);
	}
	if (status == 0 && request == DO_UNDRAIN && update->drain.outcome == OUTCOME_LEFT_IN_SERVICE)
		log_line(LOG_NOTICE, "took back a drain that was one too many for MaxDrained");
	return catch_up(update, &before, status < 0 ? &lock_error : error) < 0 ? -1 : status;
}

/*
 * The other check may be lifting its drain, or undo it for MaxDrained. So a job start on a failing node waits for
 * it, and then decides anew, from nothing that it has loaded before.
 */
static enum drain_request give_way(struct update *update)
{
	struct drain *drain = &update->drain;
	int64_t now = clock_uptime(),
		end = update->waits_until ? update->waits_until : update->check->patient_until;

	if (drain_is_settled(drain) || !drain_node_fails(drain) || now >= end)
		return DO_NOTHING;
	if (!update->waits_until) {
		log_line(LOG_NOTICE, "waits for another check, which is changing the node's drain");
		update->waits_until = MIN(end, now + HISTORY_WAIT);
	}
	drain_start_over(drain);
	drain->is_drained = false;
	drain->table = NULL;
	nodes_free(update->drainer.table);
	return DO_PAUSE;
}

static int run_decision(struct update *update, enum drain_request request, struct error *error)
{
	struct drain *drain = &update->drain;
	int status = 0;

	if (getrandom(&drain->dice, sizeof(drain->dice), GRND_NONBLOCK) < 0)
		drain->dice = (uint64_t)clock_uptime();
	update->is_left_to_it = is_another_draining(update);
	if (update->is_left_to_it)
		request = give_way(update);
	while (request != DO_NOTHING) {
		status = carry_out(update, request, error);
		update->is_left_to_it = is_another_draining(update);
		if (status < 0 || update->check->is_overtaken)
			break;
		request = update->is_left_to_it ? give_way(update) : drain_decide(drain);
	}

	/* If what came of the other check cannot be learnt, it is most likely a drain. */
	if (!drain_is_settled(drain) && update->check->record.severity == SEVERITY_FAIL)
		drain->is_drained |= update->is_left_to_it || (update->waits_until && status < 0 && !drain->self);
	update->check->is_just_resumed = drain->outcome == OUTCOME_LEFT_IN_SERVICE &&
					 (drain->is_saved || (drain->self && drain->self->is_just_resumed));
	conclude(update);
	return status;
}

static bool is_same_event(const struct logged_event *one, const struct logged_event *other)
{
	return one->event.kind == other->event.kind && one->event.after == other->event.after &&
	       one->since == other->since && strcmp(one->event.port, other->event.port) == 0 &&
	       strcmp(one->event.detail, other->event.detail) == 0;
}

/* Copies who has been told into the stored log. Both are oldest first, but another check may have changed it. */
static void mark_told(struct event_log *stored, const struct event_log *told)
{
	size_t next = 0;

	for_each_logged(done, told) {
		size_t i = next;

		while (i < stored->count && !is_same_event(&stored->events[i], done))
			i++;
		if (i == stored->count)
			continue;
		stored->events[i].is_new = done->is_new;
		text_copy(stored->events[i].jobs, sizeof(stored->events[i].jobs), done->jobs);
		next = i + 1;
	}
}

static void tell_unlocked(struct check *check, const struct failed_step *step, bool controller_answers)
{
	struct event_log told = { 0 };

	node_history_release(check);
	tell_jobs(check, step, controller_answers);
	for_each_logged(logged, &check->history.log)
		ARRAY_PUSH(told.events, told.count, *logged);
	/* If this fails, the events are told again. */
	if (node_history_relock(check, IGNORED) > 0)
		mark_told(&check->history.log, &told);
	free(told.events);
}

/* After a failed step this waits for the marker, because the step's job may be over by the next check. */
static void tell_events(struct check *check, const struct failed_step *step, bool controller_answers)
{
	node_history_release(check);
	int marker = take_marker("telling", check->node, step ? clock_uptime() + HISTORY_WAIT : 0);

	/* If this fails, the next check tells them. */
	if (node_history_relock(check, IGNORED) >= 0 && marker >= 0 && event_log_is_pending(&check->history.log))
		tell_unlocked(check, step, controller_answers);
	file_close(marker);
}

/* All that calls the controller. `first` is the decision's first request, if it has one. */
static int ask_controller(struct update *update, enum drain_request first, struct error *error)
{
	struct check *check = update->check;
	struct drain *drain = &update->drain;
	struct node_table table = { 0 };

	cluster_connect();
	update->drainer.table = &table;
	int status = first ? run_decision(update, first, error) : 0;
	bool is_undecided = status == 0 && !drain->is_drained && (check->is_overtaken || check->history_lock < 0);

	/* A job start that could make no decision must still know whether its node is drained. */
	if (is_undecided && drain->caller == CALLER_PROLOG && check->record.severity == SEVERITY_FAIL)
		status = drainer_carry_out(&update->drainer, drain, DO_LOAD_NODE, error);
	drainer_end(&update->drainer, drain);
	nodes_free(&table);

	/* A controller that has just failed is not waited for again, but the events are still logged. */
	if (check->history_lock >= 0 && (update->step || !update->is_left_to_it) &&
	    event_log_is_pending(&check->history.log))
		tell_events(check, update->step, status == 0);
	return status;
}

/* How long to wait for the history's lock. A sound job start does not: the next check finds the same again. */
static int64_t patience(const struct check *check, const struct failed_step *step)
{
	enum depth depth = check->options.depth;

	if (step || depth == DEPTH_HEALTH || (depth == DEPTH_JOB && check->record.severity == SEVERITY_FAIL))
		return HISTORY_WAIT;
	return event_log_is_pending(&check->history.log) ? SECOND : 0;
}

/* A drain is in force even if it is an admin's, or if another check of this node is slow in making it. */
static enum drain_result result_of(const struct check *check, const struct drain *drain)
{
	bool fails = drain->finding.severity == SEVERITY_FAIL || check->record.severity == SEVERITY_FAIL;

	if (!fails || check->config.observe)
		return DRAIN_NOT_TRIED;
	if (drain->is_drained)
		return DRAIN_IN_FORCE;
	return drain->outcome == OUTCOME_LEFT_IN_SERVICE || drain->outcome == OUTCOME_RETURNED
		       ? DRAIN_LEFT_IN_SERVICE
		       : DRAIN_NOT_TRIED;
}

static int decide(struct update *update, struct error *error)
{
	struct check *check = update->check;
	struct drain *drain = &update->drain;

	drain->own.memory = history_of_node(&check->history, check->node);
	if (!drain->own.memory)
		return error_set(error, "out of memory");
	enum drain_owner owner = drain->own.memory->owner;
	enum drain_request first = check->is_overtaken ? DO_NOTHING : drain_decide(drain);
	bool must_ask = first || event_log_is_pending(&check->history.log) ||
			(check->is_overtaken && check->record.severity == SEVERITY_FAIL);
	int status = must_ask ? ask_controller(update, first, error) : 0;
	const struct drain_memory *memory = history_of_node(&check->history, check->node);
	bool has_new_owner = memory && memory->owner != owner;

	conclude(update);
	check->is_being_drained = drain->is_drained && !drain_is_settled(drain);
	if (!check->is_overtaken &&
	    (drain->was_judged_again || has_new_owner || verdict_endangers_fabric(check->verdict)))
		node_record_update(check);
	return status;
}

int node_drain_update(struct check *check, const struct failed_step *step, enum drain_result *result,
		      struct error *error)
{
	bool fails = check->record.severity == SEVERITY_FAIL;
	struct update update = { check, step, node_idle_case(check), .marker = -1 };
	const struct drain *drain = &update.drain;

	*result = DRAIN_NOT_TRIED;
	if (check->missed_lock || (!check->snapshot && !step))
		return 0;
	if (node_history_lock(check, clock_uptime() + patience(check, step), error) < 0) {
		if (fails)
			ask_controller(&update, DO_NOTHING, IGNORED);
		*result = result_of(check, drain);
		return *result == DRAIN_NOT_TRIED && (fails || drain->caller == CALLER_HEALTH) ? -1 : 0;
	}
	int status = decide(&update, error);

	if (check->history_lock >= 0)
		node_history_release(check);
	*result = result_of(check, drain);

	/* The next check makes up for a note or a recount, and the job must not wait for that. */
	if (status < 0 && (*result != DRAIN_NOT_TRIED || drain_is_settled(drain) || !fails)) {
		log_line(LOG_NOTICE, "will tell the cluster later: %s", error->text);
		return 0;
	}
	return status;
}
