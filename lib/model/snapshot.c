#include "model/snapshot.h"

#include <strings.h>

const struct adapter *snapshot_adapter_of(const struct snapshot *snapshot, const struct port *port)
{
	return &snapshot->adapters[port->adapter];
}

const struct adapter *snapshot_uplinks_below(const struct snapshot *snapshot, const struct adapter *adapter)
{
	if (!adapter->is_virtual || !adapter->parent[0])
		return NULL;
	for_each_adapter(other, snapshot)
		if (other->role == ROLE_NO_PORTS && strcmp(other->pci, adapter->parent) == 0)
			return other;
	return NULL;
}

bool snapshot_has_rail_above(const struct snapshot *snapshot, const struct adapter *card)
{
	for_each_adapter(rail, snapshot)
		if (rail->role == ROLE_JUDGED && snapshot_uplinks_below(snapshot, rail) == card)
			return true;
	return false;
}

const struct bare_function *snapshot_find_bare(const struct snapshot *snapshot, const char *pci)
{
	for_each_in(bare, snapshot->bare, snapshot->bare_count)
		if (strcmp(bare->pci, pci) == 0)
			return bare;
	return NULL;
}

const char *snapshot_function_of(const struct adapter *adapter)
{
	return adapter->parent[0] ? adapter->parent : adapter->pci;
}

bool snapshot_is_standby(const struct snapshot *snapshot, const struct port *port)
{
	if (!port->lacks_ip || !port->master[0])
		return false;
	for_each_port(other, snapshot)
		if (snapshot_is_live(other) && !other->lacks_ip && strcmp(other->master, port->master) == 0)
			return true;
	return false;
}

bool snapshot_is_live(const struct port *port)
{
	return port->role == ROLE_JUDGED && port->state == STATE_ACTIVE;
}

bool snapshot_has_live_port(const struct snapshot *snapshot, const struct adapter *adapter)
{
	for_each_port_of(port, snapshot, adapter)
		if (snapshot_is_live(port))
			return true;
	return false;
}

/* BlueField hosts, virtual functions and multi-plane ports show DOWN with LinkUp where others show INIT. */
bool snapshot_awaits_sm(const struct port *port)
{
	return port->layer == LAYER_INFINIBAND && (port->state == STATE_INIT || port->state == STATE_ARMED ||
						   (port->state == STATE_DOWN && port->phys_state == PHYS_LINK_UP));
}

/* Omni-Path calls itself InfiniBand, but has datagrams of its own. */
bool snapshot_takes_mads(const struct snapshot *snapshot, const struct port *port)
{
	return port->role == ROLE_JUDGED && port->layer == LAYER_INFINIBAND && port->state > STATE_DOWN &&
	       snapshot_adapter_of(snapshot, port)->family != FAMILY_OMNI_PATH;
}

bool snapshot_has_judged_port(const struct snapshot *snapshot, const struct adapter *adapter)
{
	for_each_port_of(port, snapshot, adapter)
		if (port->role == ROLE_JUDGED)
			return true;
	return false;
}

struct phrase snapshot_rate_text(const struct port *port)
{
	return port->layer == LAYER_INFINIBAND ? link_rate_text(port->rate) : link_gbps(port->rate.mbps);
}

bool snapshot_same_card(const struct adapter *one, const struct adapter *other)
{
	size_t slot = strcspn(one->pci, ".");

	return one == other || (slot > 0 && strncmp(one->pci, other->pci, slot + 1) == 0);
}

bool snapshot_has_infiniband(const struct snapshot *snapshot, const struct adapter *adapter)
{
	for_each_port_of(port, snapshot, adapter)
		if (port->role == ROLE_JUDGED && port->layer == LAYER_INFINIBAND)
			return true;
	return false;
}

bool snapshot_name_covers(const char *name, const char *port)
{
	size_t length = strlen(name);

	return strncasecmp(name, port, length) == 0 && (port[length] == '\0' || port[length] == ':');
}
