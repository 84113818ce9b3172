#include "probe/probe.h"

#include <fcntl.h>
#include <pthread.h>

#include "probe/readers.h"
#include "util/child.h"

#define THREAD_STACK ((size_t)256 << 10)

struct work {
	const struct probe_request *request;
	struct snapshot *snapshot;
};

static void *read_device(void *device)
{
	ports_read(device);
	pci_find_weak_hop(device);
	return NULL;
}

/*
 * Each adapter has a thread, since reads wait for its firmware, and so that a hung one hides no other. The rest of
 * the node is looked at meanwhile.
 */
static void read_node(int root, struct snapshot *snapshot, struct device *devices)
{
	pthread_t threads[MAX_ADAPTERS];
	bool started[MAX_ADAPTERS];
	pthread_attr_t attributes;
	unsigned count = snapshot->adapter_count;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK);
	for (unsigned i = 0; i < count; i++)
		started[i] = devices[i].adapter->role == ROLE_JUDGED &&
			     pthread_create(&threads[i], &attributes, read_device, &devices[i]) == 0;
	pthread_attr_destroy(&attributes);
	pci_scan(root, snapshot);
	verbs_find_devices(root, snapshot);
	snapshot->listed = true;
	for (unsigned i = 0; i < count; i++) {
		if (started[i])
			pthread_join(threads[i], NULL);
		else if (devices[i].adapter->role == ROLE_JUDGED)
			read_device(&devices[i]);
	}
}

/* Runs in the child, which ends straight after, so nothing is closed. */
static void fill(void *context)
{
	const struct work *work = context;
	struct snapshot *snapshot = work->snapshot;
	const char *path = work->request->root ? work->request->root : "/";
	struct device devices[MAX_ADAPTERS];
	struct error error;
	int root = sysfs_open_folder(AT_FDCWD, path);

	if (!sysfs_exists(root, "sys")) {
		text_copy(snapshot->trouble, sizeof(snapshot->trouble), "there is no sys folder");
		return;
	}
	if (adapters_list(root, work->request, snapshot, devices, &error) < 0) {
		text_copy(snapshot->trouble, sizeof(snapshot->trouble), error.text);
		return;
	}
	read_node(root, snapshot, devices);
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
	struct work work = { request, snapshot };
	pid_t pid = 0;

	snapshot->taken = clock_moment();
	enum child_end end = child_await_work(fill, &work, request->lock, request->deadline, &pid);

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
