#include "slurm/partitions.h"

#include <stdlib.h>

#include "slurm/compat.h"

static bool add_if_it_has(const char *node, const char *hostlist, struct partitions *partitions)
{
	void *list = slurm_hostlist_create(hostlist);
	bool whole = true;

	if (!list)
		return true;
	if (slurm_hostlist_find(list, node) >= 0) {
		struct node_names *members = &partitions->items[partitions->count++];

		members->names = calloc(slurm_hostlist_count(list) + 1, sizeof(char *));
		whole = members->names;
		while (whole && (members->names[members->count] = slurm_hostlist_shift(list)))
			members->count++;
	}
	slurm_hostlist_destroy(list);
	return whole;
}

static int compare_sizes(const void *one, const void *other)
{
	size_t a = ((const struct node_names *)one)->count, b = ((const struct node_names *)other)->count;

	return (a < b) - (a > b);
}

int partitions_load(const char *node, struct partitions *partitions, struct error *error)
{
	partition_info_msg_t *all;

	*partitions = (struct partitions){ 0 };
	if (compat_result(slurm_load_partitions(0, &all, SHOW_ALL), "load the partitions", error) < 0)
		return -1;
	partitions->items = calloc(all->record_count + 1, sizeof(*partitions->items));
	bool whole = partitions->items;

	for (uint32_t i = 0; whole && i < all->record_count; i++)
		if (all->partition_array[i].nodes)
			whole = add_if_it_has(node, all->partition_array[i].nodes, partitions);
	slurm_free_partition_info_msg(all);
	if (!whole)
		return error_set(error, "out of memory");
	qsort(partitions->items, partitions->count, sizeof(*partitions->items), compare_sizes);
	return 0;
}

void partitions_free(struct partitions *partitions)
{
	for (struct node_names *each = partitions->items; each < partitions->items + partitions->count; each++) {
		for (size_t i = 0; i < each->count; i++)
			free(each->names[i]);
		free((void *)each->names);
	}
	free(partitions->items);
	*partitions = (struct partitions){ 0 };
}
