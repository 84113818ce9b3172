#include "slurm/spare_nodes.h"

#include <string.h>

#include "util/macros.h"
#include "util/text.h"

struct search {
	const slurm_job_info_t *job;
	struct job_size size;
	const node_info_t *model; /* the node to be left, which is known to suit the job */
	void *excluded;		  /* hostlists */
	void *reserved;
};

static bool same_text(const char *one, const char *other)
{
	return strcmp(one ? one : "", other ? other : "") == 0;
}

/* A job may name several partitions, but it must fit in one; the first is taken. */
static bool is_in_partition(const node_info_t *node, const slurm_job_info_t *job)
{
	return node->partitions && job->partition &&
	       text_list_has(node->partitions, job->partition, strcspn(job->partition, ","));
}

/* Rather than work out the job's expression, ask for each feature in it that the model has. */
static bool has_features(const struct search *search, const node_info_t *node)
{
	const char *wanted = search->job->features, *own = search->model->features;

	for (size_t length; wanted && own && *(own += strspn(own, ",")); own += length) {
		length = strcspn(own, ",");
		if (memmem(wanted, strlen(wanted), own, length) &&
		    !text_list_has(node->features ? node->features : "", own, length))
			return false;
	}
	return true;
}

static bool has_resources(const struct search *search, const node_info_t *node)
{
	const slurm_job_info_t *job = search->job;
	uint32_t cpus = search->size.cpus ? MIN(search->model->cpus, search->size.cpus) : search->model->cpus;
	uint64_t memory =
		job->pn_min_memory & MEM_PER_CPU ? (job->pn_min_memory & ~MEM_PER_CPU) * cpus : job->pn_min_memory;
	bool wants_gres = job->tres_per_job || job->tres_per_node || job->tres_per_socket || job->tres_per_task;

	return node->cpus >= cpus && node->real_memory >= MIN(search->model->real_memory, memory) &&
	       node->tmp_disk >= job->pn_min_tmp_disk &&
	       (!wants_gres || same_text(node->gres, search->model->gres));
}

/*
 * Nobody knows when a node that is down or drained will be back. One that only saves power is there for the asking.
 */
static bool is_in_service(const node_info_t *node)
{
	uint32_t state = node->node_state, base = state & NODE_STATE_BASE;

	return base != NODE_STATE_DOWN && base != NODE_STATE_FUTURE &&
	       !(state & (NODE_STATE_DRAIN | NODE_STATE_FAIL | NODE_STATE_INVALID_REG)) &&
	       (!(state & NODE_STATE_NO_RESPOND) || state & (NODE_STATE_POWERED_DOWN | NODE_STATE_POWERING_UP));
}

static bool suits_reservation(const struct search *search, const node_info_t *node)
{
	if (search->reserved)
		return slurm_hostlist_find(search->reserved, node->name) >= 0;
	return !(node->node_state & (NODE_STATE_RES | NODE_STATE_MAINT));
}

static bool can_stand_in(const struct search *search, const node_info_t *node)
{
	return node->name && node != search->model && is_in_service(node) && is_in_partition(node, search->job) &&
	       slurm_hostlist_find(search->excluded, node->name) < 0 && suits_reservation(search, node) &&
	       has_features(search, node) && has_resources(search, node);
}

static bool enough_remain(struct search *search, const node_info_msg_t *nodes, const char *leaving)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < nodes->record_count; i++)
		if (same_text(nodes->node_array[i].name, leaving))
			search->model = &nodes->node_array[i];
	for (uint32_t i = 0; search->model && i < nodes->record_count; i++)
		count += can_stand_in(search, &nodes->node_array[i]);
	return count >= search->size.nodes + search->size.other_nodes;
}

static int load_reservation(const char *name, void *hosts, struct error *error)
{
	reserve_info_msg_t *all;

	if (compat_result(slurm_load_reservations(0, &all), "load the reservations", error) < 0)
		return -1;
	for (uint32_t i = 0; i < all->record_count; i++)
		if (same_text(all->reservation_array[i].name, name) && all->reservation_array[i].node_list)
			slurm_hostlist_push(hosts, all->reservation_array[i].node_list);
	slurm_free_reservation_info_msg(all);
	return 0;
}

bool spare_nodes_listed(const char *hostlist, const char *node)
{
	void *hosts = slurm_hostlist_create(hostlist);
	bool found = slurm_hostlist_find(hosts, node) >= 0;

	slurm_hostlist_destroy(hosts);
	return found;
}

int spare_nodes_suffice(const slurm_job_info_t *job, struct job_size size, const char *node, struct error *error)
{
	partition_info_msg_t *partitions = NULL;
	node_info_msg_t *nodes = NULL;
	int result = -1;

	if (!size.nodes || job->contiguous || spare_nodes_listed(job->req_nodes, node))
		return 0;
	struct search search = {
		.job = job,
		.size = size,
		.excluded = slurm_hostlist_create(job->exc_nodes),
		.reserved = job->resv_name ? slurm_hostlist_create(NULL) : NULL,
	};
	if ((!search.reserved || load_reservation(job->resv_name, search.reserved, error) == 0) &&
	    compat_result(slurm_load_partitions(0, &partitions, SHOW_ALL), "load the partitions", error) == 0 &&
	    compat_result(slurm_load_node(0, &nodes, SHOW_ALL), "load the nodes", error) == 0) {
		slurm_populate_node_partitions(nodes, partitions);
		result = enough_remain(&search, nodes, node);
	}
	slurm_free_node_info_msg(nodes);
	slurm_free_partition_info_msg(partitions);
	slurm_hostlist_destroy(search.excluded);
	slurm_hostlist_destroy(search.reserved);
	return result;
}
