#include "model/node_table.h"

const struct slurm_node *node_table_find(const struct node_table *table, const char *name)
{
	return table->count ? bsearch(&name, table->nodes, table->count, sizeof(*table->nodes), array_by_name)
			    : NULL;
}

bool node_table_is_down(const struct slurm_node *node)
{
	return node->busy || node->powered_down;
}
