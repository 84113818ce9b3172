/* How the history follows a node through renames, repairs, reboots and counter resets. */
#include "rules/rules.h"

#include "rules/judging.h"

#define RATE_MEMORY (7 * DAY)

static void remember_rate(struct port_memory *memory, int64_t mbps, int64_t now)
{
	if (mbps)
		memory->mbps = mbps;
	if (mbps && (mbps >= memory->best_mbps || now - memory->best_at > RATE_MEMORY)) {
		memory->best_mbps = mbps;
		memory->best_at = now;
	}
}

/* Keeps an hour's samples, five minutes apart, and starts afresh after a link loss or a reset. */
static void add_sample(struct samples *samples, const int64_t counters[COUNTER_COUNT], int64_t now)
{
	struct sample *items = samples->items;

	if (!samples->last.at || !thresholds_is_unbroken(samples->last.counters, counters))
		samples->count = 0;
	samples->last.at = now;
	memcpy(samples->last.counters, counters, sizeof(samples->last.counters));
	while (samples->count == REMEMBERED_SAMPLES || (samples->count > 1 && now - items[1].at >= HOUR))
		ARRAY_REMOVE(items, samples->count, items);
	if (samples->count == 0 || now - items[samples->count - 1].at >= SHORTEST_ERROR_SPAN)
		items[samples->count++] = samples->last;
}

static void remember_counters(struct port_memory *memory, const struct port *port, int64_t now)
{
	const struct sample *last = &memory->samples.last;

	/* A check that could read no counter keeps the last sample, for the next check to compare with. */
	if (port->counters[COUNTER_LINK_DOWNED] == COUNTER_UNREAD &&
	    port->counters[COUNTER_SYMBOL] == COUNTER_UNREAD)
		return;
	if (last->at && link_rise(last->counters[COUNTER_LINK_DOWNED], port->counters[COUNTER_LINK_DOWNED]))
		memory->link = (struct link_memory){ 0 };
	add_sample(&memory->samples, port->counters, now);
}

static void remember_query(struct port_memory *memory, const struct port_query *query, int64_t now)
{
	if (!query->answered || memory->is_down)
		return;
	if (query->remote.port != memory->remote.port || strcmp(query->remote.name, memory->remote.name) != 0)
		memory->link = (struct link_memory){ 0 };
	unsigned known_hosts = strcmp(query->remote.name, memory->remote.name) == 0 ? memory->remote.hosts : 0;

	memory->remote = query->remote;
	if (!query->remote.hosts)
		memory->remote.hosts = known_hosts;
	if (query->enabled_lanes)
		memory->link.enabled_lanes = query->enabled_lanes;
	if (query->sm != TEST_NOT_RUN) {
		memory->link.sm_silent_at = query->sm == TEST_FAILED ? now : 0;
		memory->link.sm_lid = query->sm_lid;
	}
	if (query->has_counters)
		add_sample(&memory->link.samples, query->counters, now);
}

/* Only a subnet manager can make a port ACTIVE, so that ends a `no-sm` for a port that knew of none. */
static void end_lack_of_sm(struct port_memory *memory, const struct port *port)
{
	if (port->state == STATE_ACTIVE && !memory->link.sm_lid)
		memory->link.sm_silent_at = 0;
}

/* A port that has a new network device starts afresh, as that has its own rate and its own count of losses. */
static void follow_netdev(struct port_memory *memory, const struct port *port)
{
	if (port->layer != LAYER_ETHERNET || strcmp(memory->netdev, port->netdev) == 0)
		return;
	text_copy(memory->netdev, sizeof(memory->netdev), port->netdev);
	memory->mbps = memory->best_mbps = memory->samples.last.at = 0;
	memory->link = (struct link_memory){ 0 };
}

static void remember_retries(struct port_memory *memory, const struct port *port, int64_t now)
{
	for (int counter = 0; counter < RETRY_COUNT; counter++) {
		if (port->retries[counter]) {
			memory->retries[counter] = port->retries[counter];
			memory->retries_at = now;
		}
	}
}

static void remember_port(struct port_memory *memory, const struct snapshot *snapshot, const struct port *port,
			  int64_t now)
{
	if (port->role != ROLE_JUDGED) {
		*memory = (struct port_memory){ 0 };
		return;
	}
	if (port->layer == LAYER_UNREAD || port->state == STATE_UNREAD)
		return;

	/* A port with a new link layer starts afresh, or a phantom port pinned to InfiniBand would fail as down. */
	if (memory->layer != port->layer)
		*memory = (struct port_memory){ .layer = port->layer };
	remember_retries(memory, port, now);
	memory->is_down = port->state == STATE_DOWN;
	if (memory->is_down)
		memory->link = (struct link_memory){ 0 };
	if (port->state != STATE_ACTIVE) {
		memory->samples.count = 0;
		return;
	}
	follow_netdev(memory, port);
	addresses_remember(memory, snapshot, port);
	if (!port->lacks_ip) {
		memory->was_active = true;
		memory->active_at = now;
		memory->retired = false;
		remember_rate(memory, port->rate.mbps, now);
		remember_counters(memory, port, now);
		if (port->crc_errors)
			add_sample(&memory->link.samples,
				   (int64_t[COUNTER_COUNT]){ [COUNTER_RECEIVE] = port->crc_errors - 1 }, now);
	}
	end_lack_of_sm(memory, port);
}

static bool has_guid(const struct adapter *adapter)
{
	return adapter->guid[strspn(adapter->guid, "0:")] != '\0';
}

/*
 * Finds the memory that an adapter takes over when none is exactly its own: itself at another address, as after a
 * BIOS update; or else the card that it replaces, in the same slot or in another.
 */
static struct adapter_memory *find_predecessor(const struct history *history, const struct adapter *adapter,
					       bool *is_itself)
{
	struct adapter_memory *replaced = NULL;

	for_each_in(memory, history->adapters, history->adapter_count) {
		if (!memory->gone)
			continue;
		*is_itself = has_guid(adapter) && strcmp(memory->guid, adapter->guid) == 0 &&
			     strcmp(memory->board, adapter->board) == 0 && memory->model == adapter->model;
		if (*is_itself)
			return memory;
		if (strcmp(memory->key, history_key(adapter)) == 0 ||
		    (!replaced && memory->model == adapter->model))
			replaced = memory;
	}
	return replaced;
}

static void adopt(struct history *history, const struct adapter *adapter)
{
	bool is_itself = false;
	struct adapter_memory *memory = find_predecessor(history, adapter, &is_itself);

	if (!memory && !(memory = history_add(history)))
		return;
	for_each_logged(logged, &history->log)
		if (event_log_is_on(logged, memory->key, 0))
			text_copy(logged->adapter, sizeof(logged->adapter), is_itself ? history_key(adapter) : "");
	if (!is_itself)
		history_reset(memory);
	memory->model = adapter->model;
	memory->gone = false;
	text_copy(memory->key, sizeof(memory->key), history_key(adapter));
	text_copy(memory->guid, sizeof(memory->guid), adapter->guid);
	text_copy(memory->board, sizeof(memory->board), adapter->board);
}

/* Whether a card that is gone is still remembered. One that a guest or another container has is not lost. */
static bool is_missed(const struct adapter_memory *memory, const struct snapshot *snapshot)
{
	const struct bare_function *bare = snapshot_find_bare(snapshot, memory->key);

	for_each_adapter(adapter, snapshot)
		if ((adapter->is_virtual || adapter->role == ROLE_NOT_GIVEN) &&
		    strcmp(adapter->pci, memory->key) == 0)
			return false;
	if (bare && bare->passed_through)
		return false;
	return history_is_lasting(memory) || (bare && !history_was_in_use(memory));
}

static void match_adapters(struct history *history, const struct snapshot *snapshot)
{
	for (unsigned i = 0; i < history->adapter_count; i++)
		history->adapters[i].gone = true;
	for_each_adapter(adapter, snapshot) {
		struct adapter_memory *memory = history_of_adapter(history, adapter);

		if (memory)
			memory->gone = false;
	}
	for_each_adapter(adapter, snapshot)
		if (adapter->role != ROLE_VIRTUAL && adapter->role != ROLE_NOT_GIVEN &&
		    !history_of_adapter(history, adapter))
			adopt(history, adapter);
	for (unsigned i = history->adapter_count; i > 0; i--)
		if (history->adapters[i - 1].gone && !is_missed(&history->adapters[i - 1], snapshot))
			history_remove(history, &history->adapters[i - 1]);
}

static void remember_adapter(struct history *history, const struct snapshot *snapshot,
			     const struct adapter *adapter)
{
	struct adapter_memory *memory = history_of_adapter(history, adapter);

	if (!memory)
		return;
	text_copy(memory->name, sizeof(memory->name), adapter->name);
	text_copy(memory->firmware, sizeof(memory->firmware), adapter->firmware);
	history->had_real_adapter |= adapter->role == ROLE_NO_RAIL;
	memory->is_nvlink = adapter->role == ROLE_NVLINK;
	memory->role_is_certain = adapter->role_is_certain;
	memory->is_virtual = adapter->is_virtual;
	text_copy(memory->parent, sizeof(memory->parent), adapter->parent);
	memory->planes |= adapter->uplinks.up;
	incidents_remember_pcie(memory, adapter, history->lifetime.now);
	if (!snapshot->trouble[0]) {
		memory->pcie_is_known = adapter->role == ROLE_JUDGED;
		memory->weak_pcie = adapter->weak_hop.actual;
	}

	/* A history of format 1 has a switchdev card's uplinks and representors as ports. */
	if (adapter->role == ROLE_NO_PORTS)
		memory->port_count = 0;
	for_each_port_of(port, snapshot, adapter) {
		struct port_memory *past = history_reach_port(memory, port->number);

		if (past)
			remember_port(past, snapshot, port, history->lifetime.now);
	}
}

static void remember_stuck_read(struct history *history, const struct snapshot *snapshot)
{
	const struct adapter *hung = NULL;

	for_each_adapter(adapter, snapshot) {
		if (history_is_stuck_on(history, adapter))
			return;
		if (adapter->reading[0] && (!hung || snapshot_has_infiniband(snapshot, adapter)))
			hung = adapter;
	}
	if (!snapshot->trouble[0])
		history->stuck = (struct stuck_read){ 0 };
	if (!hung)
		return;
	history->stuck.since = history->lifetime.now;
	history->stuck.infiniband = snapshot_has_infiniband(snapshot, hung);
	text_copy(history->stuck.adapter, sizeof(history->stuck.adapter), hung->name);
	text_copy(history->stuck.file, sizeof(history->stuck.file), hung->reading);
}

/* A boot starts the counters afresh, and the link loss that it brings is nobody's fault. */
static void start_boot(struct history *history)
{
	history->stuck = (struct stuck_read){ 0 };
	history->providers_stamp = history->kernel_log.next = history->kernel_log.read_at = 0;

	/* The history may have missed a drain or a note, while its disk was full. */
	for_each_in(node, history->nodes, history->node_count) {
		node->owner = node->owner == OWNER_NONE ? OWNER_UNKNOWN : node->owner;
		node->failing_since = node->clean_since = node->wait_until = node->stamp = 0;
		node->has_rebooted = true;
	}
	for_each_in(card, history->adapters, history->adapter_count) {
		card->acs_port[0] = '\0';
		memset(card->aer, 0, sizeof(card->aer));
		for_each_in(port, card->ports, card->port_count) {
			port->samples.last.at = 0;
			memset(port->retries, 0, sizeof(port->retries));
			port->link = (struct link_memory){ 0 };
		}
	}
}

static void take_snapshot(struct history *history, const struct snapshot *snapshot)
{
	int64_t passed = clock_between(&history->lifetime.read_at, &snapshot->taken);
	bool same_tick = passed >= 0 && passed < HISTORY_TICK && !snapshot->trouble[0];

	if (!same_tick && lifetime_advance(&history->lifetime, &snapshot->taken))
		start_boot(history);
	if (!snapshot->trouble[0])
		history->providers_stamp = snapshot->providers_stamp;
	remember_stuck_read(history, snapshot);
	if (!snapshot->listed)
		return;
	match_adapters(history, snapshot);
	for_each_adapter(adapter, snapshot)
		remember_adapter(history, snapshot, adapter);
}

void rules_remember(struct history *history, const struct snapshot *snapshot, const struct config *config)
{
	struct history before = events_copy(history);

	take_snapshot(history, snapshot);
	incidents_remember_log(history, snapshot);
	events_log(&before, history, &config->limits);
	history_clear(&before);
}

void rules_remember_queries(struct history *history, const struct snapshot *snapshot,
			    const struct port_query *queries, const struct config *config)
{
	struct history before = events_copy(history);

	for (unsigned i = 0; i < snapshot->port_count; i++) {
		struct port_memory *memory = history_of_port(history, snapshot, &snapshot->ports[i]);

		if (!memory)
			continue;
		remember_query(memory, &queries[i], history->lifetime.now);
		end_lack_of_sm(memory, &snapshot->ports[i]);
	}
	events_log(&before, history, &config->limits);
	history_clear(&before);
}
