#include "cli/slurm/test_job.h"

#include <stdlib.h>
#include <string.h>

#include "cli/common/allocated.h"
#include "slurm/compat.h"
#include "util/array.h"
#include "util/clock.h"
#include "util/text.h"

#define AWAY                                                                                                       \
	(NODE_STATE_NO_RESPOND | NODE_STATE_POWERED_DOWN | NODE_STATE_POWERING_DOWN | NODE_STATE_POWERING_UP |     \
	 NODE_STATE_REBOOT_REQUESTED | NODE_STATE_REBOOT_ISSUED)

/* What the controller has told, and when the test's job would run. */
struct cluster_view {
	node_info_msg_t *nodes;
	partition_info_msg_t *partitions;
	reserve_info_msg_t *reservations;
	const char *own; /* the reservations that the job is given, or NULL */
	time_t start, end;
};

static enum availability availability_of(const node_info_t *info, bool has_partition, bool is_barred)
{
	bool is_just_resumed = compat_is_just_resumed(info) && info->node_state & NODE_STATE_NO_RESPOND;
	uint32_t state = info->node_state & ~(uint32_t)(is_just_resumed ? NODE_STATE_NO_RESPOND : 0);
	uint32_t base = state & NODE_STATE_BASE;
	bool has_jobs = base == NODE_STATE_ALLOCATED || base == NODE_STATE_MIXED || state & NODE_STATE_COMPLETING;

	if (state & AWAY || (base != NODE_STATE_IDLE && base != NODE_STATE_ALLOCATED && base != NODE_STATE_MIXED))
		return UNAVAILABLE_DOWN;
	if (state & (NODE_STATE_DRAIN | NODE_STATE_FAIL))
		return has_jobs ? UNAVAILABLE_DRAINING : AVAILABLE_DRAINED;
	if (!has_partition)
		return UNAVAILABLE_CLOSED;
	return has_jobs || is_barred || is_just_resumed || state & NODE_STATE_PLANNED ? AVAILABLE_LATER
										      : AVAILABLE_IDLE;
}

/* From the lowest tier, a test preempts no job. */
static bool is_better(const partition_info_t *partition, const partition_info_t *best)
{
	if (partition->state_up != PARTITION_UP || !best)
		return partition->state_up == PARTITION_UP;
	if ((partition->flags ^ best->flags) & PART_FLAG_NO_ROOT)
		return best->flags & PART_FLAG_NO_ROOT;
	if (partition->priority_tier != best->priority_tier)
		return partition->priority_tier < best->priority_tier;
	return partition->max_time != best->max_time ? partition->max_time > best->max_time
						     : partition->total_nodes > best->total_nodes;
}

static bool has_node(const int32_t *ranges, uint32_t index)
{
	for (const int32_t *range = ranges; range && range[0] >= 0; range += 2)
		if ((uint32_t)range[0] <= index && index <= (uint32_t)range[1])
			return true;
	return false;
}

static bool is_own(const struct cluster_view *view, const reserve_info_t *reservation)
{
	return view->own && text_list_has(view->own, reservation->name, strlen(reservation->name));
}

/* A job keeps to its own reservation, unless that lets it out, and off any other that begins before it ends. */
static bool is_barred(const struct cluster_view *view, uint32_t index)
{
	bool may_leave = !view->own, is_taken = false;

	for_each_in(each, view->reservations->reservation_array, view->reservations->record_count) {
		if (each->start_time > view->end || each->end_time <= view->start)
			continue;
		if (is_own(view, each) && has_node(each->node_inx, index))
			return false;
		may_leave |= is_own(view, each) && each->flags & (RESERVE_FLAG_FLEX | RESERVE_FLAG_ANY_NODES);
		is_taken |= has_node(each->node_inx, index);
	}
	return is_taken || !may_leave;
}

static bool knows_own(const struct cluster_view *view)
{
	for_each_in(each, view->reservations->reservation_array, view->reservations->record_count)
		if (is_own(view, each))
			return true;
	return !view->own;
}

static void read_node(const struct cluster_view *view, uint32_t index, struct candidate *node)
{
	const node_info_t *info = &view->nodes->node_array[index];
	const partition_info_msg_t *partitions = view->partitions;
	const partition_info_t *best = NULL;

	node->kind = text_hash(HASH_START, &info->cpus, sizeof(info->cpus));
	if (info->gres)
		node->kind = text_hash(node->kind, info->gres, strcspn(info->gres, "("));
	for (uint32_t i = 0; i < partitions->record_count; i++) {
		const partition_info_t *partition = &partitions->partition_array[i];

		if (!has_node(partition->node_inx, index))
			continue;
		node->kind = text_hash(node->kind, &i, sizeof(i));
		if (is_better(partition, best))
			best = partition;
	}
	if (!best)
		node->closed = "none of its partitions is up";
	else if (best->flags & PART_FLAG_NO_ROOT)
		node->closed = "its partitions take no job of root's (DisableRootJobs)";
	else
		node->max_nodes = best->max_nodes;
	node->availability = availability_of(info, !node->closed, is_barred(view, index));
	node->name = allocated(strdup(info->name));
	node->partition = allocated(strdup(best ? best->name : ""));
}

static int read_nodes(const struct cluster_view *view, struct candidates *candidates, struct error *error)
{
	const node_info_msg_t *all = view->nodes;

	if (!knows_own(view))
		return error_set(error, "the controller knows no reservation \"%s\" (SLURM_RESERVATION)",
				 view->own);
	candidates->nodes = allocated(calloc(all->record_count + 1, sizeof(*candidates->nodes)));
	for (uint32_t i = 0; i < all->record_count; i++)
		if (all->node_array[i].name)
			read_node(view, i, &candidates->nodes[candidates->count++]);
	qsort(candidates->nodes, candidates->count, sizeof(*candidates->nodes), array_by_name);
	return 0;
}

int candidates_load(struct candidates *candidates, int64_t span, struct error *error)
{
	const char *own = getenv("SLURM_RESERVATION");
	time_t now = time(NULL);
	struct cluster_view view = { .own = own && own[0] ? own : NULL, .start = now, .end = now + span / SECOND };
	int result = -1;

	*candidates = (struct candidates){ 0 };
	if (compat_result(slurm_load_node(0, &view.nodes, SHOW_ALL), "load the nodes", error) == 0 &&
	    compat_result(slurm_load_partitions(0, &view.partitions, SHOW_ALL), "load the partitions", error) ==
		    0 &&
	    compat_result(slurm_load_reservations(0, &view.reservations), "load the reservations", error) == 0)
		result = read_nodes(&view, candidates, error);
	slurm_free_reservation_info_msg(view.reservations);
	slurm_free_partition_info_msg(view.partitions);
	slurm_free_node_info_msg(view.nodes);
	return result;
}

void candidates_free(struct candidates *candidates)
{
	for (size_t i = 0; i < candidates->count; i++) {
		free(candidates->nodes[i].name);
		free(candidates->nodes[i].partition);
	}
	free(candidates->nodes);
	*candidates = (struct candidates){ 0 };
}

const struct candidate *candidates_find(const struct candidates *candidates, const char *name)
{
	return bsearch((const void *)&name, candidates->nodes, candidates->count, sizeof(*candidates->nodes),
		       array_by_name);
}

const char *candidates_obstacle(const struct candidate *candidate)
{
	if (candidate->availability == UNAVAILABLE_DRAINING)
		return "it is draining and still has jobs";
	if (candidate->availability == UNAVAILABLE_DOWN)
		return "it is down, powered down or not responding";
	return candidate->availability == UNAVAILABLE_CLOSED ? candidate->closed : NULL;
}
