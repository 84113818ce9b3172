#include "slurm/drains.h"

#include <stdlib.h>

#include "slurm/compat.h"

static bool read_drain(const node_info_t *info, struct drain *drain)
{
	uint32_t state = info->node_state, base = state & NODE_STATE_BASE;
	char reason[2 * REASON_SIZE];

	if (!info->name || !info->reason || (state & (NODE_STATE_DRAIN | NODE_STATE_FAIL)) != NODE_STATE_DRAIN)
		return false;
	text_clean(reason, sizeof(reason), info->reason);
	text_clean(drain->node, sizeof(drain->node), info->name);
	drain->since = info->reason_time;
	drain->has_jobs = base == NODE_STATE_ALLOCATED || base == NODE_STATE_MIXED || state & NODE_STATE_COMPLETING;
	return reason_parse(reason, &drain->reason);
}

int drains_load(struct drain **drains, size_t *count, struct error *error)
{
	node_info_msg_t *all;

	if (compat_result(slurm_load_node(0, &all, SHOW_ALL), "load the nodes", error) < 0)
		return -1;
	*count = 0;
	*drains = calloc(all->record_count + 1, sizeof(**drains));
	for (uint32_t i = 0; *drains && i < all->record_count; i++)
		*count += read_drain(&all->node_array[i], *drains + *count);
	slurm_free_node_info_msg(all);
	return *drains ? 0 : error_set(error, "out of memory");
}
