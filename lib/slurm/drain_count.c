#include "slurm/drain_count.h"

#include <string.h>

#include "config/hostlist.h"
#include "util/macros.h"

bool drain_count_covers(const struct max_drained *max_drained, const struct noted_node *node)
{
	return !max_drained->nodes || hostlist_has(max_drained->nodes, node->name);
}

static bool is_counted_drain(const struct noted_node *node)
{
	return node->state.drained_by == BY_US && !node->state.reason.endangers_fabric;
}

static bool is_ahead(const struct noted_node *other, const struct noted_node *self)
{
	if (other->reason_time != self->reason_time)
		return other->reason_time < self->reason_time;
	return strverscmp(other->name, self->name) < 0;
}

static enum max_drained_ruling rule_for_partition(const struct node_notes *table, const struct noted_node *self,
						  const struct node_names *members)
{
	struct partition_count count = { 0 };

	for (size_t i = 0; i < members->count; i++) {
		const struct noted_node *other = node_notes_find(table, members->names[i]);

		if (!other || other == self || !max_drained_counts(&other->state))
			continue;
		count.others++;
		count.in_service += !other->drained && !other->down;
		count.behind += is_counted_drain(other) && !is_ahead(other, self);
	}
	return max_drained_rule_partition(&count);
}

struct drain_count drain_count_take(const struct node_notes *table, const struct noted_node *self,
				    const struct max_drained *max_drained, const struct partitions *partitions)
{
	struct drain_count count = { 0 };

	for (const struct noted_node *other = table->nodes; other < table->nodes + table->count; other++) {
		if (!drain_count_covers(max_drained, other))
			continue;
		count.nodes += max_drained_counts(&other->state);
		if (other != self && is_counted_drain(other)) {
			count.others++;
			count.ahead += is_ahead(other, self);
		}
	}
	for (size_t i = 0; partitions && i < partitions->count; i++) {
		enum max_drained_ruling ruling = rule_for_partition(table, self, &partitions->items[i]);

		count.for_partitions = MAX(count.for_partitions, ruling);
	}
	return count;
}
