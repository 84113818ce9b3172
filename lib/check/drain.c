#include "check/drain.h"

#include <unistd.h>

#include "policy/link_wait.h"
#include "slurm/cluster.h"
#include "slurm/nodes.h"
#include "store/drain_state_file.h"
#include "util/file.h"
#include "util/log.h"
#include "util/paths.h"

#define LOCK_WAIT (8 * SECOND)

struct tending {
	struct duty *duty;
	const char *node;
	struct condition condition;
	struct drain_state drain_state;
	struct node_state node_state;
	enum drain_result drain_result;
};

static struct condition condition_of(const struct duty *duty, bool by_health)
{
	const struct verdict *verdict = duty->check.verdict;
	const struct config *config = &duty->check.config;
	bool failing = verdict->severity == SEVERITY_FAIL;

	/* After a reboot a dead link has no LID, and on a node without a history it only warns. */
	bool clean =
		verdict->severity == SEVERITY_NOTE || (verdict->severity == SEVERITY_WARN && duty->record.usable);

	return (struct condition){
		.by_health = by_health,
		.observe = config->observe,
		.failing = failing,
		.clean = clean,
		.code = failing ? verdict->findings[0].code : CODE_COUNT,
		.endangers_fabric = verdict_endangers_fabric(verdict),
		.has_errors = verdict_has(verdict, CODE_ERRORS, SEVERITY_FAIL),
		.settle = link_wait_is_booting(clock_uptime()) ? link_wait_for(verdict, config, clock_uptime()) : 0,
		.resume_after = config->resume_after,
	};
}

static void note_check(struct tending *tending)
{
	struct moment now = clock_moment();

	drain_note_check(&tending->drain_state, &tending->condition, &now);
}

static void compose(const struct tending *tending, char reason[REASON_SIZE])
{
	reason_compose(reason, tending->duty->record.summary,
		       drain_resume(&tending->drain_state, &tending->condition, &tending->node_state));
}

static int drain(struct tending *tending, struct error *error)
{
	const struct max_drained *max_drained =
		tending->condition.endangers_fabric ? NULL : &tending->duty->check.config.max_drained;
	char reason[REASON_SIZE];
	bool ours;

	/* Written first, so that a drain is found again even if we die or the answer is lost. */
	tending->drain_state.owner = OWNER_UNKNOWN;
	compose(tending, reason);
	if (drain_state_file_save(&tending->drain_state, error) < 0 ||
	    nodes_drain_within(tending->node, reason, max_drained, &tending->drain_result, &ours, error) < 0)
		return -1;
	tending->drain_state.owner = OWNER_NONE;
	if (ours)
		drain_note_made(&tending->drain_state);
	log_line(LOG_WARNING, "%s: %s",
		 ours ? "drained the node" : "did not drain the node, as MaxDrained is reached", reason);
	return 0;
}

static int restate(struct tending *tending, struct error *error)
{
	char reason[REASON_SIZE];

	text_copy(reason, sizeof(reason), tending->node_state.reason.text);
	if (tending->condition.failing && tending->node_state.reason.resume == RESUME_WHEN_CLEAN)
		compose(tending, reason);
	if (nodes_drain(tending->node, reason, error) < 0)
		return -1;
	log_line(LOG_NOTICE, "restated the drain: %s", reason);
	return 0;
}

static int undrain(struct tending *tending, const char *why, struct error *error)
{
	/* Were we to die just after, the node must not look as if an admin had resumed it. */
	tending->drain_state.owner = OWNER_UNKNOWN;
	if (drain_state_file_save(&tending->drain_state, error) < 0 || nodes_undrain(tending->node, error) < 0)
		return -1;
	tending->drain_state.owner = OWNER_NONE;
	log_line(LOG_NOTICE, "undrained the node, as %s: %s", why, tending->node_state.reason.text);
	return 0;
}

static int recount(struct tending *tending, struct error *error)
{
	const struct max_drained *max_drained = &tending->duty->check.config.max_drained;
	struct drain_count drains;

	if (nodes_count_drains(tending->node, max_drained, &drains, &tending->node_state, error) < 0)
		return -1;
	if (tending->node_state.drained_by != BY_US || max_drained_rule(max_drained, &drains) != MAX_DRAINED_UNDO)
		return 0;
	return undrain(tending, "MaxDrained is passed", error);
}

static int forgive_history(struct history *history, const void *context)
{
	history_forgive(history);
	return 0;
}

static int forgive(struct tending *tending, struct error *error)
{
	struct duty *duty = tending->duty;

	log_line(LOG_NOTICE, "an admin resumed the node, so its history no longer counts: %s",
		 duty->record.summary);
	if (check_change_history(&duty->check, forgive_history, NULL, error) < 0)
		duty_complain(error->text);
	if (duty_check(duty, error) < 0)
		return -1;
	tending->condition = condition_of(duty, tending->condition.by_health);
	tending->drain_state.failing_since = 0;
	note_check(tending);
	return 0;
}

static int consult(struct tending *tending, struct error *error)
{
	cluster_connect();
	if (nodes_load_state(tending->node, &tending->node_state, error) < 0)
		return -1;
	enum drain_step step = drain_decide(&tending->drain_state, &tending->condition, &tending->node_state);
	if (step == STEP_FORGIVE) {
		if (forgive(tending, error) < 0)
			return -1;
		step = drain_decide(&tending->drain_state, &tending->condition, &tending->node_state);
	}
	if (tending->condition.failing)
		tending->drain_result =
			tending->node_state.drained_by == BY_NOBODY ? DRAIN_WITHHELD : DRAIN_IN_FORCE;
	if (tending->condition.failing && tending->node_state.drained_by == BY_ADMIN &&
	    !tending->condition.by_health)
		log_line(LOG_NOTICE, "left an admin's drain as it is: %s", tending->duty->record.summary);

	switch (step) {
	case STEP_DRAIN:
		return drain(tending, error);
	case STEP_RESTATE:
		return restate(tending, error);
	case STEP_RECOUNT:
		return recount(tending, error);
	case STEP_UNDRAIN:
		return undrain(tending, "it is mended", error);
	default:
		return 0;
	}
}

static int tend_locked(struct tending *tending, struct error *error)
{
	struct error unsaved;
	int result = 0;

	drain_state_file_load(&tending->drain_state);
	note_check(tending);
	if (drain_must_ask(&tending->drain_state, &tending->condition))
		result = consult(tending, error);
	else if (drain_is_due(&tending->drain_state, &tending->condition))
		log_line(LOG_WARNING, "would drain the node, but only observes: %s", tending->duty->record.summary);
	if (drain_state_file_save(&tending->drain_state, &unsaved) < 0)
		duty_complain(unsaved.text);
	return result;
}

int tend_node(struct duty *duty, bool by_health, enum drain_result *drain_result, struct error *error)
{
	struct tending tending = { .duty = duty,
				   .node = duty->check.node,
				   .condition = condition_of(duty, by_health) };

	*drain_result = DRAIN_NOT_TRIED;
	drain_state_file_load(&tending.drain_state);
	if (!drain_concerns(&tending.drain_state, &tending.condition))
		return 0;

	/* Jobs that start together take turns, so that one drain is made, and counted once. */
	int lock = file_open_private(RUN_FOLDER "/drain.lock", error);
	if (lock < 0)
		return -1;
	int result = file_lock(lock, clock_uptime() + (tending.condition.failing ? LOCK_WAIT : 0));
	if (result == 0)
		result = tend_locked(&tending, error);
	else
		result = tending.condition.failing
				 ? error_set(error, "another check still waits for the controller")
				 : 0;
	close(lock);

	if (result == 0)
		*drain_result = tending.drain_result;
	if (tending.condition.endangers_fabric)
		duty_publish(duty);
	return result;
}
