#include "slurm/partitions.h"

#include "slurm/compat.h"

/* Empties the hostlist. */
static bool take_names(void *hostlist, struct node_names *names)
{
	names->names = calloc(slurm_hostlist_count(hostlist) + 1, sizeof(char *));
	while (names->names && (names->names[names->count] = slurm_hostlist_shift(hostlist)))
		names->count++;
	return names->names;
}

static bool add_if_it_has(const char *node, const char *members, struct partitions *partitions)
{
	void *list = slurm_hostlist_create(members);
	bool whole = slurm_hostlist_find(list, node) < 0 ||
		     (ARRAY_ADD(partitions->items, partitions->count) &&
		      take_names(list, &partitions->items[partitions->count - 1]));

	slurm_hostlist_destroy(list);
	return whole;
}

int partitions_load(const char *node, struct partitions *partitions, struct error *error)
{
	partition_info_msg_t *all;
	bool whole = true;

	*partitions = (struct partitions){ 0 };
	if (compat_result(slurm_load_partitions(0, &all, SHOW_ALL), "load the partitions", error) < 0)
		return -1;
	void *everyone = slurm_hostlist_create(NULL);

	for_each_in(partition, all->partition_array, all->record_count) {
		if (partition->nodes) {
			slurm_hostlist_push(everyone, partition->nodes);
			whole &= add_if_it_has(node, partition->nodes, partitions);
		}
	}
	slurm_hostlist_uniq(everyone);
	whole &= take_names(everyone, &partitions->all);
	slurm_hostlist_destroy(everyone);
	slurm_free_partition_info_msg(all);
	return whole ? 0 : error_set(error, "out of memory");
}

static void free_names(struct node_names *names)
{
	for (size_t i = 0; i < names->count; i++)
		free(names->names[i]);
	free((void *)names->names);
}

void partitions_free(struct partitions *partitions)
{
	for_each_in(members, partitions->items, partitions->count)
		free_names(members);
	free_names(&partitions->all);
	free(partitions->items);
	*partitions = (struct partitions){ 0 };
}
