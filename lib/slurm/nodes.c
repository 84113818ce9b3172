#include "slurm/nodes.h"

#include <string.h>
#include <unistd.h>

#include "config/hostlist.h"
#include "slurm/compat.h"

/* How long a drain that is one too many waits for later ones to give way. */
#define RECOUNT_PAUSE 200
#define RECOUNTS 10

static void read_claim(const node_info_t *info, struct claim *claim)
{
	uint32_t state = info->node_state;

	*claim = (struct claim){
		.busy = (state & NODE_STATE_BASE) == NODE_STATE_DOWN ||
			state & (NODE_STATE_REBOOT_REQUESTED | NODE_STATE_REBOOT_ISSUED),
	};

	/* The flag decides, since some releases keep the old reason for a while after a resume. */
	if (state & NODE_STATE_FAIL)
		claim->holder = HOLDER_OTHERS;
	else if (state & NODE_STATE_DRAIN)
		claim->holder = reason_parse(info->reason, &claim->reason) ? HOLDER_US : HOLDER_OTHERS;
}

static const node_info_t *find_node(const node_info_msg_t *all, const char *node, struct error *error)
{
	for (uint32_t i = 0; i < all->record_count; i++)
		if (all->node_array[i].name && strcmp(all->node_array[i].name, node) == 0)
			return &all->node_array[i];
	error_set(error, "the controller knows no node \"%s\"", node);
	return NULL;
}

int nodes_claim(const char *node, struct claim *claim, struct error *error)
{
	node_info_msg_t *one;

	if (compat_result(slurm_load_node_single(&one, (char *)node, SHOW_ALL), "load the node", error) < 0)
		return -1;
	const node_info_t *self = find_node(one, node, error);
	if (self)
		read_claim(self, claim);
	slurm_free_node_info_msg(one);
	return self ? 0 : -1;
}

static bool is_ahead(const node_info_t *other, const node_info_t *self)
{
	if (other->reason_time != self->reason_time)
		return other->reason_time < self->reason_time;
	return strverscmp(other->name, self->name) < 0;
}

static void count(const node_info_msg_t *all, const node_info_t *self, const char *scope, struct census *census)
{
	*census = (struct census){ 0 };
	for (const node_info_t *other = all->node_array; other < all->node_array + all->record_count; other++) {
		struct claim claim;

		if (!other->name || (scope && !hostlist_has(scope, other->name)))
			continue;
		census->nodes++;
		read_claim(other, &claim);
		if (other != self && claim.holder == HOLDER_US && !claim.reason.endangers_fabric) {
			census->others++;
			census->ahead += is_ahead(other, self);
		}
	}
}

int nodes_census(const char *node, const struct cap *cap, struct census *census, struct claim *claim,
		 struct error *error)
{
	node_info_msg_t *all;

	if (compat_result(slurm_load_node(0, &all, SHOW_ALL), "load the nodes", error) < 0)
		return -1;
	const node_info_t *self = find_node(all, node, error);
	if (self) {
		read_claim(self, claim);
		count(all, self, cap->nodes, census);
	}
	slurm_free_node_info_msg(all);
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

/* Returns whether a drain that was just made may stay, or -1. */
static int may_stay(const char *node, const struct cap *cap, struct error *error)
{
	struct census census;
	struct claim claim;

	for (int recount = 0;; recount++) {
		if (nodes_census(node, cap, &census, &claim, error) < 0)
			return -1;
		enum cap_ruling ruling = cap_rule(cap, &census);

		if (claim.holder != HOLDER_US)
			return claim.holder == HOLDER_OTHERS;
		if (ruling == CAP_KEEP)
			return 1;
		if (ruling == CAP_UNDO || recount == RECOUNTS)
			return nodes_undrain(node, error);
		clock_sleep(RECOUNT_PAUSE);
	}
}

int nodes_drain_within(const char *node, const char *reason, const struct cap *cap, enum fate *fate, bool *ours,
		       struct error *error)
{
	struct census census;
	struct claim claim;

	*ours = false;
	if ((cap ? nodes_census(node, cap, &census, &claim, error) : nodes_claim(node, &claim, error)) < 0)
		return -1;
	*fate = claim.holder == HOLDER_NOBODY ? FATE_SPARED : FATE_DRAINED;
	if (claim.holder != HOLDER_NOBODY || claim.busy || (cap && cap_rule(cap, &census) != CAP_KEEP))
		return 0;
	if (nodes_drain(node, reason, error) < 0)
		return -1;
	int stays = cap ? may_stay(node, cap, error) : 1;
	*ours = stays > 0;
	*fate = *ours ? FATE_DRAINED : FATE_SPARED;
	return stays < 0 ? -1 : 0;
}
