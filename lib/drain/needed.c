#include "drain/node_drain.h"
#include "store/drain_state_file.h"
#include "store/event_file.h"

/* A job start that has nothing new to tell leaves an older loss to the health check. */
bool node_drain_has_new_loss(const struct check *check)
{
	bool takes_older = check->options.depth == DEPTH_HEALTH || check->record.severity == SEVERITY_FAIL;
	struct event_log log;

	event_file_load(&log);
	for_each_logged(logged, &log)
		if (event_log_is_unreviewed(logged) && (logged->is_new || takes_older))
			return true;
	return false;
}

bool node_drain_is_needed(const struct check *check)
{
	struct drain_state state;

	drain_state_file_read(check->node, &state);
	return drain_concerns(&state, &(struct condition){ .failing = check->record.severity == SEVERITY_FAIL }) ||
	       node_drain_has_new_loss(check);
}
