#include "probe/probe.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <string.h>

#include "probe/readers.h"
#include "util/child.h"

#define THREAD_STACK ((size_t)256 << 10)

static void *read_adapter(void *context)
{
	const struct reader *reader = context;
	enum role role = reader->device.adapter->role;

	if (role == ROLE_NO_PORTS) {
		netdev_read_uplinks(reader);
		return NULL;
	}
	ports_read(reader);
	if (role == ROLE_JUDGED)
		pci_find_weak_hop(reader);
	if (role != ROLE_VIRTUAL && reader->probing->request->reads_details)
		details_read(reader);
	return NULL;
}

/* Each adapter has a thread, since reads wait for its firmware, and so that a hung one hides no other. */
struct round {
	bool wanted[MAX_ADAPTERS], started[MAX_ADAPTERS];
	pthread_t threads[MAX_ADAPTERS];
};

static void start_round(struct round *round, struct reader *readers, unsigned count)
{
	pthread_attr_t attributes;

	/* Or each thread that lists a folder would first map a heap of its own. */
	mallopt(M_ARENA_MAX, 1);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK);
	for (unsigned i = 0; i < count; i++)
		round->started[i] = round->wanted[i] &&
				    pthread_create(&round->threads[i], &attributes, read_adapter, &readers[i]) == 0;
	pthread_attr_destroy(&attributes);
}

static void end_round(struct round *round, struct reader *readers, unsigned count)
{
	for (unsigned i = 0; i < count; i++) {
		if (round->started[i])
			pthread_join(round->threads[i], NULL);
		else if (round->wanted[i])
			read_adapter(&readers[i]);
	}
}

static bool is_always_read(const struct snapshot *snapshot, const struct adapter *adapter)
{
	if (adapter->role != ROLE_NO_PORTS)
		return adapter->role == ROLE_JUDGED || adapter->role == ROLE_IWARP || adapter->role == ROLE_NO_RAIL;
	for_each_adapter(rail, snapshot)
		if (rail->role == ROLE_JUDGED && snapshot_uplinks_below(snapshot, rail) == adapter)
			return true;
	return false;
}

/* Whether anything that is known of a port before it is judged could keep jobs off it. */
static bool may_be_avoided(const struct probing *probing, const struct port *port)
{
	const struct port_memory *past = history_of_port(probing->request->history, probing->snapshot, port);

	if (port->role == ROLE_NVLINK || port->role == ROLE_EXCLUDED || port->role == ROLE_NO_RAIL ||
	    port->is_excluded || snapshot_adapter_of(probing->snapshot, port)->lacks_datagrams)
		return true;
	if (!snapshot_is_live(port))
		return false;
	if (port->lacks_ip || (port->layer == LAYER_INFINIBAND && port->rate.lanes == 1))
		return true;
	const struct history *history = probing->request->history;
	int64_t flaps = event_log_flaps(&history->log, history_key(snapshot_adapter_of(probing->snapshot, port)),
					port->number, history->lifetime.now - DAY);

	return past && (flaps > 0 || port->rate.mbps < past->best_mbps ||
			(past->sample_count &&
			 memcmp(past->samples[0].counters, port->counters, sizeof(port->counters)) != 0));
}

/*
 * The state of a virtual function matters only to a list of the ports that jobs keep, and costs firmware commands.
 */
static bool needs_virtual_functions(const struct probing *probing)
{
	for_each_port(port, probing->snapshot)
		if (may_be_avoided(probing, port))
			return true;
	return probing->request->config->layer != LAYER_UNREAD;
}

/* The rest of the node is looked at while the adapters answer. */
static void read_node(struct probing *probing, struct reader *readers)
{
	struct snapshot *snapshot = probing->snapshot;
	unsigned count = snapshot->adapter_count;
	struct round round;

	for (unsigned i = 0; i < count; i++)
		round.wanted[i] = is_always_read(snapshot, &snapshot->adapters[i]);
	start_round(&round, readers, count);
	pci_scan(probing);
	verbs_find_devices(probing->root, snapshot);
	snapshot->listed = true;
	for (unsigned i = 0; probing->request->is_thorough && i < count; i++) {
		if (snapshot->adapters[i].role == ROLE_JUDGED) {
			pcie_path_read_errors(&readers[i]);
			pcie_path_read_acs(&readers[i]);
		}
	}
	end_round(&round, readers, count);

	if (!needs_virtual_functions(probing))
		return;
	for (unsigned i = 0; i < count; i++)
		round.wanted[i] = snapshot->adapters[i].role == ROLE_VIRTUAL;
	start_round(&round, readers, count);
	end_round(&round, readers, count);
}

/* Runs in the child, which ends straight after, so no folder is closed. */
static void fill(void *context)
{
	struct probing *probing = context;
	struct snapshot *snapshot = probing->snapshot;
	struct reader readers[MAX_ADAPTERS];
	struct error error;

	probing->root = sysfs_open_folder(AT_FDCWD, probing->request->root ? probing->request->root : "/");
	if (!sysfs_exists(probing->root, "sys")) {
		text_copy(snapshot->trouble, sizeof(snapshot->trouble), "there is no sys folder");
		return;
	}
	probing->netdevs = sysfs_open_folder(probing->root, "sys/class/net");
	if (device_list_read(probing->root, probing->request->config, &probing->devices, &error) < 0 ||
	    adapters_list(probing, readers, &error) < 0)
		text_copy(snapshot->trouble, sizeof(snapshot->trouble), error.text);
	else
		read_node(probing, readers);
	device_list_free(&probing->devices);
}

/*
 * A probe can run out of time on a busy node too, so only a read that took most of
 * it is held against an adapter.
 */
static void blame_long_reads(struct snapshot *snapshot, int64_t latest_start)
{
	for (unsigned i = 0; i < snapshot->adapter_count; i++)
		if (snapshot->adapters[i].reading_since > latest_start)
			snapshot->adapters[i].reading[0] = '\0';
}

static void list_providers(const struct probe_request *request, struct snapshot *snapshot)
{
	const struct history *history = request->history;
	int64_t stamp = providers_stamp(snapshot);
	bool unchanged = stamp == history->providers_stamp &&
			 clock_between(&history->lifetime.read_at, &snapshot->taken) >= 0;

	if ((unchanged && request->trusts_providers) || providers_find(snapshot, request->deadline))
		snapshot->providers_stamp = stamp;
}

void probe_skip(struct snapshot *snapshot, bool behind_stuck_probe)
{
	snapshot->taken = clock_moment();
	snapshot->behind_stuck_probe = behind_stuck_probe;
	text_copy(snapshot->trouble, sizeof(snapshot->trouble), "an earlier probe has not ended");
}

pid_t probe_run(const struct probe_request *request, struct snapshot *snapshot)
{
	struct probing probing = { .request = request, .snapshot = snapshot };
	pid_t pid = 0;

	snapshot->taken = clock_moment();
	enum child_end end = child_await_work(fill, &probing, request->lock, request->deadline, &pid);

	/* This machine's libibverbs knows nothing of a copied tree. */
	if (end == CHILD_DONE && !request->root && !snapshot->trouble[0])
		list_providers(request, snapshot);
	if (end == CHILD_DONE)
		return pid;
	snapshot->abandoned = end == CHILD_ABANDONED;
	blame_long_reads(snapshot, snapshot->abandoned ? request->deadline - request->config->timeout / 2 : -1);
	text_copy(snapshot->trouble, sizeof(snapshot->trouble),
		  snapshot->abandoned ? "the probe ran out of time" : "the probe crashed or could not start");
	return pid;
}
