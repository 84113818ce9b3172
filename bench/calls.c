/* calls KIND COUNT NODE: makes so many calls of one kind to the controller, for bench/outage to weigh. */
#include <err.h>
#include <slurm/slurm.h>
#include <stdlib.h>
#include <string.h>

static int load_nodes(char *node)
{
	node_info_msg_t *nodes = NULL;
	int result = node ? slurm_load_node_single(&nodes, node, SHOW_ALL) : slurm_load_node(0, &nodes, SHOW_ALL);

	slurm_free_node_info_msg(nodes);
	return result;
}

static int load_partitions(void)
{
	partition_info_msg_t *partitions = NULL;
	int result = slurm_load_partitions(0, &partitions, SHOW_ALL);

	slurm_free_partition_info_msg(partitions);
	return result;
}

static int set_comment(char *node)
{
	static char comment[300];
	update_node_msg_t update;

	slurm_init_update_node_msg(&update);
	update.node_names = node;
	update.comment = memset(comment, comment[0] == 'a' ? 'b' : 'a', sizeof(comment) - 1);
	return slurm_update_node(&update);
}

static int call(const char *kind, char *node)
{
	if (strcmp(kind, "UPDATE_NODE") == 0)
		return set_comment(node);
	if (strcmp(kind, "PARTITION_INFO") == 0)
		return load_partitions();
	return load_nodes(strcmp(kind, "NODE_INFO") == 0 ? NULL : node);
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(EXIT_FAILURE, "usage: calls KIND COUNT NODE");
	slurm_init(NULL);
	for (long left = strtol(argv[2], NULL, 10); left > 0; left--)
		if (call(argv[1], argv[3]) != SLURM_SUCCESS)
			errx(EXIT_FAILURE, "%s failed", argv[1]);
	return EXIT_SUCCESS;
}
