#include "slurm/nodes.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "slurm/compat.h"

void nodes_read_state(const node_info_t *info, struct node_state *node_state)
{
	uint32_t state = info->node_state;

	*node_state = (struct node_state){
		.busy = (state & NODE_STATE_BASE) == NODE_STATE_DOWN ||
			state & (NODE_STATE_REBOOT_REQUESTED | NODE_STATE_REBOOT_ISSUED),
		.maintenance = state & NODE_STATE_MAINT,
		.powered_down = (state & NODE_STATE_BASE) == NODE_STATE_FUTURE ||
				state & (NODE_STATE_POWERED_DOWN | NODE_STATE_POWERING_DOWN),
	};

	/* The flag decides, since some releases keep the old reason for a while after a resume. */
	if (state & NODE_STATE_FAIL)
		node_state->drained_by = BY_ADMIN;
	else if (state & NODE_STATE_DRAIN)
		node_state->drained_by = reason_parse(info->reason, &node_state->reason) ? BY_US : BY_ADMIN;
}

static const node_info_t *find_node(const node_info_msg_t *all, const char *node, struct error *error)
{
	for (uint32_t i = 0; i < all->record_count; i++)
		if (all->node_array[i].name && strcmp(all->node_array[i].name, node) == 0)
			return &all->node_array[i];
	error_set(error, "the controller knows no node \"%s\"", node);
	return NULL;
}

int nodes_load_state(const char *node, struct node_state *node_state, struct error *error)
{
	node_info_msg_t *one;

	if (compat_result(slurm_load_node_single(&one, (char *)node, SHOW_ALL), "load the node", error) < 0)
		return -1;
	const node_info_t *self = find_node(one, node, error);
	if (self)
		nodes_read_state(self, node_state);
	slurm_free_node_info_msg(one);
	return self ? 0 : -1;
}

static int update(const char *node, uint32_t state, const char *reason, const char *action, struct error *error)
{
	update_node_msg_t message;

	slurm_init_update_node_msg(&message);
	message.node_names = (char *)node;
	message.node_state = state;
	message.reason = (char *)reason;
#ifdef HAVE_UPDATE_NODE_MSG_T_REASON_UID
	message.reason_uid = getuid();
#endif
	return compat_result(slurm_update_node(&message), action, error);
}

int nodes_drain(const char *node, const char *reason, struct error *error)
{
	return update(node, NODE_STATE_DRAIN, reason, "drain the node", error);
}

/* Not a resume, which would also revive a node that is down and call off a reboot. */
int nodes_undrain(const char *node, struct error *error)
{
	return update(node, NODE_STATE_UNDRAIN, NULL, "undrain the node", error);
}

int nodes_list_drains(struct drain **drains, size_t *count, struct error *error)
{
	node_info_msg_t *all;

	if (compat_result(slurm_load_node(0, &all, SHOW_ALL), "load the nodes", error) < 0)
		return -1;
	*count = 0;
	*drains = calloc(all->record_count + 1, sizeof(**drains));
	for (const node_info_t *info = all->node_array; *drains && info < all->node_array + all->record_count;
	     info++) {
		uint32_t base = info->node_state & NODE_STATE_BASE;
		struct drain *drain = *drains + *count;
		struct node_state state;

		nodes_read_state(info, &state);
		if (!info->name || state.drained_by != BY_US)
			continue;
		text_clean(drain->node, sizeof(drain->node), info->name);
		drain->reason = state.reason;
		drain->since = info->reason_time;
		drain->has_jobs = base == NODE_STATE_ALLOCATED || base == NODE_STATE_MIXED ||
				  info->node_state & NODE_STATE_COMPLETING;
		++*count;
	}
	slurm_free_node_info_msg(all);
	return *drains ? 0 : error_set(error, "out of memory");
}
