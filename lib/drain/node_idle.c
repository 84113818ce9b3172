#include "drain/node_drain.h"

#include "util/paths.h"
#include "util/wall_clock.h"

struct drain node_idle_case(struct check *check)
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
			.stamp = { .version = IB_CHECK_VERSION,
				   .checked = wall_clock_now(),
				   .has_bad_config = check->has_bad_config,
				   .config = check->config_file.sum },
			.is_unsettled = check->is_unsettled,
		},
	};
}

bool node_idle_save(struct check *check)
{
	struct drain drain = node_idle_case(check);

	/* Whatever it would save, the next check finds again. */
	if (check->missed_lock || node_history_lock(check, 0, IGNORED) < 0)
		return !event_log_is_pending(&check->history.log);
	drain.own.memory = history_of_node(&check->history, check->node);
	bool has_request = drain.own.memory && !check->is_overtaken && drain_decide(&drain) != DO_NOTHING;

	node_history_release(check);
	return !has_request && !event_log_is_pending(&check->history.log);
}
