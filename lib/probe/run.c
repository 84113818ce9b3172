/* Runs the probe: a child with a deadline, and in it a thread for each adapter. */
#include "probe/readers.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>

#include "util/child.h"

#define THREAD_STACK ((size_t)256 << 10)

static void *read_adapter(void *context)
{
	const struct device *device = context;
	enum role role = device->adapter->role;

	if (role == ROLE_NO_PORTS) {
		netdev_read_uplinks(device);
		return NULL;
	}
	ports_read(device);
	if (role == ROLE_JUDGED)
		pci_find_weak_hop(device);
	if (role != ROLE_VIRTUAL && device->probing->request.reads_details)
		details_read(device);
	return NULL;
}

/* The first round reads all that is always read, and the second the virtual functions that are no rails. */
static bool is_in_round(const struct device *device, bool is_second)
{
	enum role role = device->adapter->role;

	if (is_second)
		return role == ROLE_VIRTUAL;
	if (role == ROLE_NO_PORTS)
		return snapshot_has_rail_above(device->probing->snapshot, device->adapter);
	return role == ROLE_JUDGED || role == ROLE_IWARP || role == ROLE_NO_RAIL;
}

/* Each adapter has a thread, since reads wait for its firmware, and so that a hung one hides no other. */
static void start_round(struct probing *probing, bool is_second)
{
	pthread_attr_t attributes;

	/* Without this, each thread that lists a folder would first map a heap of its own. */
	mallopt(M_ARENA_MAX, 1);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK);
	for_each_device(device, probing)
		device->has_thread = is_in_round(device, is_second) &&
				     pthread_create(&device->thread, &attributes, read_adapter, device) == 0;
	pthread_attr_destroy(&attributes);
}

static void end_round(struct probing *probing, bool is_second)
{
	for_each_device(device, probing) {
		if (device->has_thread)
			pthread_join(device->thread, NULL);
		else if (is_in_round(device, is_second))
			read_adapter(device);
	}
}

/* Whether jobs may have to avoid the port. The rules have not run yet, so any sign of a fault counts. */
static bool may_be_avoided(const struct probing *probing, const struct port *port)
{
	const struct port_memory *past = history_of_port(probing->request.history, probing->snapshot, port);

	if (port->role == ROLE_NVLINK || port->role == ROLE_EXCLUDED || port->role == ROLE_NO_RAIL ||
	    port->is_excluded || snapshot_adapter_of(probing->snapshot, port)->lacks_datagrams)
		return true;
	if (!snapshot_is_live(port))
		return false;
	if (port->lacks_ip || (port->layer == LAYER_INFINIBAND && port->rate.lanes == 1))
		return true;
	const struct history *history = probing->request.history;
	int64_t flaps = event_log_flaps(&history->log, history_key(snapshot_adapter_of(probing->snapshot, port)),
					port->number, history->lifetime.now - DAY);

	return past && (flaps > 0 || port->rate.mbps < past->best_mbps ||
			(past->samples.count &&
			 memcmp(past->samples.items[0].counters, port->counters, sizeof(port->counters)) != 0));
}

/* Virtual functions cost firmware commands, and are read only if jobs may need a list of the good ports. */
static bool needs_virtual_functions(const struct probing *probing)
{
	for_each_port(port, probing->snapshot)
		if (may_be_avoided(probing, port))
			return true;
	return probing->request.config->layer != LAYER_UNREAD;
}

/* The rest of the node is looked at while the adapters answer. */
static void read_node(struct probing *probing)
{
	start_round(probing, false);
	pci_scan(probing);
	probing->snapshot->listed = true;
	if (probing->request.is_thorough)
		pcie_path_read(probing);
	end_round(probing, false);

	if (!needs_virtual_functions(probing))
		return;
	start_round(probing, true);
	end_round(probing, true);
}

static void fill(void *context)
{
	struct probing *probing = context;
	struct snapshot *snapshot = probing->snapshot;
	struct error error;

	probing->root = sysfs_open_folder(AT_FDCWD, probing->request.root ? probing->request.root : "/");
	if (!sysfs_exists(probing->root, "sys")) {
		text_copy(snapshot->trouble, sizeof(snapshot->trouble), "there is no sys folder");
		return;
	}
	probing->netdevs = sysfs_open_folder(probing->root, NET_FOLDER);
	if (device_list_read(probing, &error) < 0 || adapters_list(probing, &error) < 0)
		text_copy(snapshot->trouble, sizeof(snapshot->trouble), error.text);
	else
		read_node(probing);
}

void probe_skip(struct snapshot *snapshot, bool behind_stuck_probe)
{
	snapshot->taken = clock_moment();
	snapshot->behind_stuck_probe = behind_stuck_probe;
	text_copy(snapshot->trouble, sizeof(snapshot->trouble), "an earlier probe has not ended");
}

pid_t probe_run(const struct probe_request *request, struct snapshot *snapshot)
{
	struct probing probing = { .request = *request, .snapshot = snapshot };
	pid_t pid = 0;

	snapshot->taken = clock_moment();
	enum child_end end = child_await_work(fill, &probing, request->lock, request->deadline, &pid);

	/* This machine's libibverbs knows nothing of a copied tree. */
	if (end == CHILD_DONE && !request->root && !snapshot->trouble[0])
		verbs_find_providers(request, snapshot);
	if (end == CHILD_DONE)
		return pid;
	snapshot->abandoned = end == CHILD_ABANDONED;

	/* A busy node can run out of time too, so an adapter is hung only if one read took half the time. */
	for_each_adapter(adapter, snapshot)
		if (!snapshot->abandoned ||
		    adapter->reading_since > request->deadline - request->config->timeout / 2)
			adapter->reading[0] = '\0';
	text_copy(snapshot->trouble, sizeof(snapshot->trouble),
		  snapshot->abandoned ? "the probe ran out of time" : "the probe crashed or could not start");
	return pid;
}
