#include "slurm/node_comment.h"

#include <string.h>

#include "slurm/compat.h"

int node_comment_load(const char *node, char **comment, struct error *error)
{
	node_info_msg_t *one;

	if (compat_result(slurm_load_node_single(&one, (char *)node, SHOW_ALL), "load the node", error) < 0)
		return -1;
	const node_info_t *info = one->record_count == 1 && one->node_array->name ? one->node_array : NULL;

	*comment = info ? strdup(info->comment ? info->comment : "") : NULL;
	slurm_free_node_info_msg(one);
	return *comment ? 0 : error_set(error, "the controller knows no node \"%s\"", node);
}

int node_comment_save(const char *node, const char *comment, struct error *error)
{
	update_node_msg_t message;

	slurm_init_update_node_msg(&message);
	message.node_names = (char *)node;
	message.comment = (char *)comment;
	return compat_result(slurm_update_node(&message), "set the node's comment", error);
}
