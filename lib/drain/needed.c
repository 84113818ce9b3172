#include "drain/node_drain.h"
#include "store/drain_state_file.h"

bool node_drain_is_needed(const struct check *check)
{
	struct drain_state state;

	drain_state_file_read(check->node, &state);
	return drain_concerns(&state, &(struct condition){ .failing = check->record.severity == SEVERITY_FAIL });
}
