#include "policy/max_drained.h"

#include "util/macros.h"

bool max_drained_counts(const struct node_state *node)
{
	return !node->powered_down || node->drained_by == BY_US;
}

unsigned max_drained_limit(const struct max_drained *max_drained, const struct drain_count *drains)
{
	return MAX(max_drained->least, (unsigned)((uint64_t)drains->nodes * max_drained->share / 100000));
}

enum max_drained_ruling max_drained_rule(const struct max_drained *max_drained, const struct drain_count *drains)
{
	unsigned limit = max_drained_limit(max_drained, drains);

	if (drains->others < limit)
		return drains->for_partitions;
	return drains->ahead < limit ? MAX(MAX_DRAINED_WAIT, drains->for_partitions) : MAX_DRAINED_UNDO;
}

enum max_drained_ruling max_drained_rule_partition(const struct partition_count *count)
{
	if (count->others == 0 || count->in_service > 0)
		return MAX_DRAINED_KEEP;
	return count->behind > 0 ? MAX_DRAINED_WAIT : MAX_DRAINED_UNDO;
}
