#include "model/node_table.h"

static int compare_with(const void *name, const void *node)
{
	return strverscmp(name, ((const struct slurm_node *)node)->name);
}

const struct slurm_node *node_table_find(const struct node_table *table, const char *name)
{
	return table->count ? bsearch(name, table->nodes, table->count, sizeof(*table->nodes), compare_with) : NULL;
}

bool node_table_is_down(const struct slurm_node *node)
{
	return node->busy || node->powered_down;
}
