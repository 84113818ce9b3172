#include "drain/node_drain.h"

#include <unistd.h>

#include "check/stages.h"
#include "drain/drainer.h"
#include "policy/link_wait.h"
#include "slurm/cluster.h"
#include "slurm/nodes.h"
#include "store/drain_state_file.h"
#include "util/file.h"
#include "util/log.h"
#include "util/paths.h"

#define LOCK_WAIT (8 * SECOND)

struct update {
	struct check *check;
	struct condition condition;
	struct drain_state state;   /* as this node remembers it */
	struct node_state in_slurm; /* as the controller has it */
	enum drain_result result;
};

/* The record is that of a later probe, if one overtook this check. */
static struct condition condition_of(const struct check *check)
{
	const struct verdict *verdict = check->verdict;
	const struct record *record = &check->record;
	bool failing = verdict->severity == SEVERITY_FAIL && record->severity == SEVERITY_FAIL;
	int64_t uptime = clock_uptime();

	return (struct condition){
		.by_health = check->options.depth == DEPTH_HEALTH,
		.observe = check->config.observe,
		.failing = failing,

		/* After a reboot a dead link has no LID, and on a node without a history it only warns. */
		.clean = record->severity == SEVERITY_NOTE || (record->severity == SEVERITY_WARN && record->usable),
		.code = failing ? verdict->findings[0].code : CODE_COUNT,
		.endangers_fabric = verdict_endangers_fabric(verdict),
		.has_errors = verdict_has(verdict, CODE_ERRORS, SEVERITY_FAIL),
		.settle = link_wait_is_booting(uptime) ? link_wait_for(verdict, &check->config, uptime) : 0,
		.resume_after = check->config.resume_after,
	};
}

static void note_check(struct update *update)
{
	struct moment now = clock_moment();

	drain_note_check(&update->state, &update->condition, &now);
}

static void compose(const struct update *update, char reason[REASON_SIZE])
{
	reason_compose(reason, update->check->record.summary,
		       drain_resume(&update->state, &update->condition, &update->in_slurm));
}

/* Saved before each change, so that if we die or the answer is lost, the next check asks the controller. */
static int mark_unknown(struct update *update, struct error *error)
{
	update->state.owner = OWNER_UNKNOWN;
	return drain_state_file_save(&update->state, error);
}

static int drain(struct update *update, struct error *error)
{
	const struct check *check = update->check;
	char reason[REASON_SIZE];
	struct drain_request request = { check->node, reason, &check->config, update->condition.endangers_fabric };

	compose(update, reason);
	int outcome = mark_unknown(update, error) < 0 ? -1 : drainer_drain(&request, &update->in_slurm, error);

	if (outcome < 0)
		return -1;
	update->result = outcome <= DRAIN_ALREADY_ADMINS ? DRAIN_IN_FORCE : DRAIN_WITHHELD;
	update->state.owner = OWNER_NONE;
	if (outcome == DRAIN_MADE) {
		drain_note_made(&update->state);
		log_line(LOG_WARNING, "drained the node: %s", reason);
	} else {
		log_line(LOG_WARNING, "did not drain the node, as %s: %s", drainer_why_not(outcome), reason);
	}
	return 0;
}

static int restate(struct update *update, struct error *error)
{
	char reason[REASON_SIZE];

	text_copy(reason, sizeof(reason), update->in_slurm.reason.text);
	if (update->condition.failing && update->in_slurm.reason.resume == RESUME_WHEN_CLEAN)
		compose(update, reason);
	if (nodes_drain(update->check->node, reason, error) < 0)
		return -1;
	log_line(LOG_NOTICE, "restated the drain: %s", reason);
	return 0;
}

static int undrain(struct update *update, const char *why, struct error *error)
{
	if (mark_unknown(update, error) < 0 || nodes_undrain(update->check->node, error) < 0)
		return -1;
	update->state.owner = OWNER_NONE;
	log_line(LOG_NOTICE, "undrained the node, as %s: %s", why, update->in_slurm.reason.text);
	return 0;
}

static int recount(struct update *update, struct error *error)
{
	const struct max_drained *max = &update->check->config.max_drained;
	struct drain_count count;

	if (nodes_count_drains(update->check->node, max, &count, &update->in_slurm, error) < 0)
		return -1;
	if (update->in_slurm.drained_by != BY_US || max_drained_rule(max, &count) != MAX_DRAINED_UNDO)
		return 0;
	return undrain(update, "MaxDrained is passed", error);
}

static int forgive(struct update *update, struct error *error)
{
	struct check *check = update->check;

	log_line(LOG_NOTICE, "an admin resumed the node, so its history no longer counts: %s",
		 check->record.summary);
	if (node_history_edit(check, HISTORY_FORGIVE, NULL, error) < 0)
		log_failure(error->text);
	if (check_run(check, error) < 0)
		return -1;
	update->condition = condition_of(check);
	update->state.failing_since = 0;
	note_check(update);
	return 0;
}

static int ask_and_act(struct update *update, struct error *error)
{
	const struct condition *condition = &update->condition;

	cluster_connect();
	if (nodes_load_state(update->check->node, &update->in_slurm, error) < 0)
		return -1;
	enum drain_step step = drain_decide(&update->state, condition, &update->in_slurm);

	if (step == STEP_FORGIVE) {
		if (forgive(update, error) < 0)
			return -1;
		step = drain_decide(&update->state, condition, &update->in_slurm);
	}
	if (condition->failing)
		update->result = update->in_slurm.drained_by == BY_NOBODY ? DRAIN_WITHHELD : DRAIN_IN_FORCE;
	if (condition->failing && update->in_slurm.drained_by == BY_ADMIN && !condition->by_health)
		log_line(LOG_NOTICE, "left an admin's drain as it is: %s", update->check->record.summary);

	switch (step) {
	case STEP_DRAIN:
		return drain(update, error);
	case STEP_RESTATE:
		return restate(update, error);
	case STEP_RECOUNT:
		return recount(update, error);
	case STEP_UNDRAIN:
		return undrain(update, "it is mended", error);
	default:
		return 0;
	}
}

static int update_locked(struct update *update, struct error *error)
{
	struct error unsaved;
	int result = 0;

	drain_state_file_read(update->check->node, &update->state);
	note_check(update);
	if (drain_must_ask(&update->state, &update->condition))
		result = ask_and_act(update, error);
	else if (drain_is_due(&update->state, &update->condition))
		log_line(LOG_WARNING, "would drain the node, but only observes: %s", update->check->record.summary);
	if (drain_state_file_save(&update->state, &unsaved) < 0)
		log_failure(unsaved.text);
	return result;
}

int node_drain_update(struct check *check, enum drain_result *result, struct error *error)
{
	struct update update = { .check = check, .condition = condition_of(check) };
	int status = 0;

	*result = DRAIN_NOT_TRIED;
	bool is_stored = drain_state_file_read(check->node, &update.state);

	/* A health check always leaves a drain state, so that its absence from the run folder tells of a reboot. */
	if (!drain_concerns(&update.state, &update.condition) && (is_stored || !update.condition.by_health))
		return 0;

	/* Jobs that start together take turns, so that one drain is made, and counted once. */
	int lock = file_open_private(RUN_FOLDER "/drain.lock", error);

	if (lock < 0)
		return -1;
	if (file_lock(lock, clock_uptime() +
				    (update.condition.failing || update.condition.by_health ? LOCK_WAIT : 0)) == 0)
		status = update_locked(&update, error);
	else if (update.condition.failing)
		status = error_set(error, "another check still waits for the controller");
	close(lock);

	if (status == 0)
		*result = update.result;

	/* The record says whether the node is drained for 1X SDR. */
	if (update.condition.endangers_fabric)
		node_record_save(check);
	return status;
}
