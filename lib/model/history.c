#include "model/history.h"

#include <strings.h>

void history_reset(struct adapter_memory *memory)
{
	free(memory->ports);
	*memory = (struct adapter_memory){ 0 };
}

struct port_memory *history_reach_port(struct adapter_memory *memory, unsigned number)
{
	if (number < 1 || number > REMEMBERED_PORTS)
		return NULL;
	if (number > memory->port_count) {
		struct port_memory *larger = reallocarray(memory->ports, number, sizeof(*larger));

		if (!larger)
			return NULL;
		memset(larger + memory->port_count, 0, (number - memory->port_count) * sizeof(*larger));
		memory->ports = larger;
		memory->port_count = number;
	}
	return &memory->ports[number - 1];
}

void history_clear(struct history *history)
{
	for (unsigned i = 0; i < history->adapter_count; i++)
		history_reset(&history->adapters[i]);
	free(history->adapters);
	free(history->log.events);
	for_each_in(memory, history->nodes, history->node_count)
		free(memory->episodes.items);
	free(history->nodes);
	*history = (struct history){ 0 };
}

int64_t history_now(const struct history *history, const struct moment *moment)
{
	return history->lifetime.now + MAX(clock_between(&history->lifetime.read_at, moment), 0);
}

struct drain_memory *history_of_node(struct history *history, const char *node)
{
	for_each_in(memory, history->nodes, history->node_count)
		if (strcmp(memory->node, node) == 0)
			return memory;

	/* A ledger of format 1 names no node, so the first node to ask takes it over. */
	if (history->node_count > 0 && !history->nodes->node[0]) {
		text_copy(history->nodes->node, sizeof(history->nodes->node), node);
		return history->nodes;
	}

	/* A cloud machine may get a new name at each boot. */
	if (history->node_count >= REMEMBERED_NODES) {
		free(history->nodes->episodes.items);
		ARRAY_REMOVE(history->nodes, history->node_count, history->nodes);
	}
	struct drain_memory *added = ARRAY_ADD(history->nodes, history->node_count);

	if (added) {
		added->owner = OWNER_UNKNOWN;
		text_copy(added->node, sizeof(added->node), node);
	}
	return added;
}

struct adapter_memory *history_add(struct history *history)
{
	return history->adapter_count < REMEMBERED_ADAPTERS ? ARRAY_ADD(history->adapters, history->adapter_count)
							    : NULL;
}

void history_remove(struct history *history, struct adapter_memory *memory)
{
	event_log_forgive(&history->log, memory->key, 0);
	history_reset(memory);
	ARRAY_REMOVE(history->adapters, history->adapter_count, memory);
}

const char *history_key(const struct adapter *adapter)
{
	return adapter->pci[0] ? adapter->pci : adapter->name;
}

struct adapter_memory *history_of_adapter(const struct history *history, const struct adapter *adapter)
{
	for_each_in(memory, history->adapters, history->adapter_count) {
		if (strcmp(memory->key, history_key(adapter)) == 0 && strcmp(memory->guid, adapter->guid) == 0 &&
		    strcmp(memory->board, adapter->board) == 0 && memory->model == adapter->model)
			return memory;
	}
	return NULL;
}

bool history_was_in_use(const struct adapter_memory *memory)
{
	for (unsigned i = 0; i < memory->port_count; i++)
		if (memory->ports[i].was_active)
			return true;
	return false;
}

bool history_had_real_adapter(const struct history *history)
{
	for_each_in(memory, history->adapters, history->adapter_count)
		if (history_is_lasting(memory) && !hardware_lacks_datagrams(memory->model, ""))
			return true;
	return history->had_real_adapter;
}

bool history_is_lasting(const struct adapter_memory *memory)
{
	return !memory->is_virtual && !hardware_is_virtual(memory->model) &&
	       strcmp(memory->key, memory->name) != 0 && (memory->planes || history_was_in_use(memory));
}

struct port_memory *history_of_port(const struct history *history, const struct snapshot *snapshot,
				    const struct port *port)
{
	struct adapter_memory *memory = history_of_adapter(history, snapshot_adapter_of(snapshot, port));

	return memory && port->number >= 1 && port->number <= memory->port_count ? &memory->ports[port->number - 1]
										 : NULL;
}

static void forget_planes(struct history *history, const char *key)
{
	for (unsigned i = 0; i < history->adapter_count; i++)
		if (strcmp(history->adapters[i].key, key) == 0)
			history->adapters[i].planes = 0;
}

static void forgive_incidents(struct adapter_memory *memory)
{
	for (int incident = 0; incident < INCIDENT_COUNT; incident++)
		memory->incidents[incident].at = 0;
}

static bool is_meant(const char *name, const struct adapter_memory *adapter, const char *port)
{
	return !name || snapshot_name_covers(name, port) || strcasecmp(name, adapter->key) == 0;
}

unsigned history_forget(struct history *history, const char *name)
{
	unsigned forgotten = 0;

	for_each_in(adapter, history->adapters, history->adapter_count) {
		if (adapter->planes && is_meant(name, adapter, adapter->name)) {
			adapter->planes = 0;
			forgotten++;
		}
		for (unsigned number = 1; number <= adapter->port_count; number++) {
			struct port_memory *port = &adapter->ports[number - 1];
			char port_name[NAME_SIZE];

			text_format(port_name, sizeof(port_name), "%s:%u", adapter->name, number);
			if (port->layer == LAYER_UNREAD || !is_meant(name, adapter, port_name))
				continue;
			forget_planes(history, adapter->parent);
			forgive_incidents(adapter);
			event_log_forgive(&history->log, adapter->key, number);

			/* A port keeps its LID without its cable, and would fail as `down` unless retired. */
			*port = (struct port_memory){
				.layer = port->layer,
				.is_down = port->is_down,
				.retired = port->is_down || (port->lost_address && port->layer == LAYER_ETHERNET),
			};
			forgotten++;
		}
	}
	if (forgotten || !name)
		history->had_real_adapter = false;
	if (!name || snapshot_name_covers(history->stuck.adapter, name))
		history->stuck = (struct stuck_read){ 0 };
	return forgotten;
}

void history_forgive(struct history *history)
{
	event_log_forgive(&history->log, NULL, 0);
	history->had_real_adapter = false;
	for_each_in(adapter, history->adapters, history->adapter_count) {
		adapter->planes = 0;
		forgive_incidents(adapter);
		for_each_in(port, adapter->ports, adapter->port_count) {
			port->was_active = port->had_lease = false;
			port->ipoib[0] = '\0';
			port->best_mbps = port->samples.last.at = 0;
			port->samples.count = 0;
			port->link = (struct link_memory){ 0 };
		}
	}
}

bool history_is_stuck_on(const struct history *history, const struct adapter *adapter)
{
	return adapter->reading[0] && strcmp(history->stuck.adapter, adapter->name) == 0 &&
	       strcmp(history->stuck.file, adapter->reading) == 0;
}
