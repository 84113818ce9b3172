#include "drain/max_drained.h"

/* A count of some nodes. It takes in only drains of ours, and neither this node's nor those that are exempt. */
struct count {
	unsigned nodes; /* those that a MaxDrained in per cent refers to */
	unsigned in_service;
	unsigned drains;
	unsigned ahead; /* the drains that are older than this node's, or as old and first by name */
};

static bool is_ahead(const struct slurm_node *other, const struct slurm_node *self)
{
	if (other->reason_time != self->reason_time)
		return other->reason_time < self->reason_time;
	return strverscmp(other->name, self->name) < 0;
}

bool max_drained_exempts(const struct max_drained *cap, bool endangers_fabric, bool has_lost_fabric)
{
	return endangers_fabric || (has_lost_fabric && cap->is_default);
}

bool max_drained_counts(const struct max_drained *cap, const struct slurm_node *node)
{
	return node->drained_by == BY_US &&
	       !max_drained_exempts(cap, node->ours.endangers_fabric, node->ours.has_lost_fabric);
}

static void add(struct count *count, const struct max_drained *cap, const struct slurm_node *node,
		const struct slurm_node *self)
{
	count->nodes += !node->powered_down || node->drained_by == BY_US;
	if (node->drained_by == BY_NOBODY) {
		count->in_service += !node_table_is_down(node);
	} else if (self && max_drained_counts(cap, node) && strcmp(node->name, self->name) != 0) {
		count->drains++;
		count->ahead += is_ahead(node, self);
	}
}

static struct count count_under(const struct max_drained *cap, const struct slurm_node *self,
				const struct node_table *table)
{
	struct count count = { 0 };

	for_each_node(node, table)
		if (!cap->nodes || hostlist_has(cap->nodes, node->name))
			add(&count, cap, node, self);
	return count;
}

static unsigned limit_of(const struct max_drained *cap, struct count count)
{
	return MAX(cap->least, (unsigned)((uint64_t)count.nodes * cap->share / 100000));
}

unsigned max_drained_limit(const struct max_drained *cap, const struct node_table *table)
{
	return limit_of(cap, count_under(cap, NULL, table));
}

/* By default a partition of several nodes keeps one in service. */
static unsigned rule_for_partition(const struct max_drained *cap, const struct node_names *members,
				   const struct slurm_node *self, const struct node_table *table)
{
	struct count others = { 0 };

	for (size_t i = 0; i < members->count && !others.in_service; i++) {
		const struct slurm_node *node = node_table_find(table, members->names[i]);

		if (node && strcmp(node->name, self->name) != 0)
			add(&others, cap, node, self);
	}
	if (others.nodes == 0 || others.in_service > 0)
		return CAP_KEEP;
	return others.ahead < others.drains ? CAP_WAIT : CAP_UNDO;
}

struct cap_ruling max_drained_rule(const struct max_drained *cap, const struct slurm_node *self,
				   const struct node_table *table, const struct partitions *partitions)
{
	struct count count = count_under(cap, self, table);
	struct cap_ruling ruling = { CAP_KEEP, "MaxDrained leaves each partition a node" };

	if (count.drains >= limit_of(cap, count))
		ruling = (struct cap_ruling){ count.ahead < limit_of(cap, count) ? CAP_WAIT : CAP_UNDO,
					      "MaxDrained is reached" };
	for (size_t i = 0; cap->is_default && i < partitions->count; i++) {
		unsigned answer = rule_for_partition(cap, &partitions->items[i], self, table);

		ruling.answer = MAX(ruling.answer, answer);
	}
	return ruling;
}

bool max_drained_is_past(const struct max_drained *cap, const struct slurm_node *self,
			 const struct node_table *table, bool is_unconfirmed)
{
	struct count count = count_under(cap, self, table);

	return (is_unconfirmed ? count.drains : count.ahead) >= limit_of(cap, count);
}
