/* The network devices of ports: an Ethernet link's rate and losses, IPoIB, a bond's members, a card's planes. */
#include "probe/readers.h"

#include <errno.h>

#define TYPE_IPOIB "32"

struct attribute netdev_read(const struct device *device, const char *netdev, const char *name)
{
	return sysfs_read(device->probing->netdevs, device->adapter, "%s/%s", netdev, name);
}

static bool netdev_has(const struct device *device, const char *netdev, const char *name)
{
	return netdev[0] && sysfs_exists(device->probing->netdevs, file_path(netdev, name).text);
}

/* Not by `carrier`, which cannot be read while a device is down. Some drivers leave "unknown" on one that is up. */
static bool is_down(const struct device *device, const char *netdev)
{
	struct attribute state = netdev_read(device, netdev, "operstate");

	return strcmp(state.text, "down") == 0 || strcmp(state.text, "lowerlayerdown") == 0;
}

/* Gives the bond that a network device is a member of. Returns false, leaving `bond` as it is, if there is none. */
static bool find_bond(const struct device *device, const char *netdev, char bond[NETDEV_SIZE])
{
	char master[NETDEV_SIZE];

	if (!netdev[0])
		return false;
	sysfs_link_name(device->probing->netdevs, file_path(netdev, "master").text, master, sizeof(master));
	return netdev_has(device, master, "bonding") && text_copy(bond, NETDEV_SIZE, master);
}

/* Whether a network device is this port's, as one PCI function can have several ports. */
static bool belongs_to(const struct device *device, const char *netdev, const struct port *port)
{
	return device->port_count == 1 ||
	       text_number(device_read(device, "device/net/%s/dev_port", netdev).text, 10) + 1 == port->number;
}

/* A name that has no room is left out whole. */
static void add_name(char list[IPOIB_SIZE], const char *bytes)
{
	char name[NETDEV_SIZE];

	text_clean(name, sizeof(name), bytes);
	if (strlen(list) + 1 + strlen(name) < IPOIB_SIZE)
		text_append(list, IPOIB_SIZE, "%s%s", list[0] ? "," : "", name);
}

void netdev_read_ipoib(const struct device *device, struct port *port)
{
	struct ipoib ipoib = { 0 };
	int cause;

	for_each_entry(entry, device->folder, "device/net", &cause)
		if (strcmp(netdev_read(device, entry.name, "type").text, TYPE_IPOIB) == 0 &&
		    belongs_to(device, entry.name, port))
			add_name(is_down(device, entry.name) ? ipoib.down : ipoib.up, entry.name);
	ipoib.is_read = !cause || cause == ENOENT;
	port->ipoib = ipoib;
}

/*
 * The device that a GID names may be a VLAN, or one in a container with the same name as one of ours. So it is
 * taken only if it is the adapter's own or a bond, or if the adapter is software.
 */
void netdev_find(const struct device *device, struct port *port)
{
	char named[NETDEV_SIZE] = "";
	int first = port->gids.filled ? __builtin_ctzll(port->gids.filled) : 0;
	bool is_software = !device->pci[0] && !device->is_virtual;

	if (port->layer == LAYER_ETHERNET)
		text_clean(named, sizeof(named),
			   device_read(device, "ports/%u/gid_attrs/ndevs/%d", port->number, first).text);
	if (named[0] && (is_software || sysfs_exists(device->folder, file_path("device/net", named).text) ||
			 netdev_has(device, named, "bonding"))) {
		text_copy(port->netdev, sizeof(port->netdev), named);
		return;
	}

	/* An IPoIB port has a network device for each partition. The port's own sorts first. */
	for_each_entry(entry, device->folder, "device/net", NULL)
		if (!port->netdev[0] && belongs_to(device, entry.name, port))
			text_clean(port->netdev, sizeof(port->netdev), entry.name);
	if (named[0])
		find_bond(device, port->netdev, port->netdev);
}

/* A member that the switch does not take into the LACP group has a carrier, but carries nothing. */
static bool carries(const struct device *device, const char *member, int64_t aggregator)
{
	if (is_down(device, member) ||
	    strcmp(netdev_read(device, member, "bonding_slave/mii_status").text, "down") == 0)
		return false;
	if (aggregator <= 0)
		return true;
	int64_t own = text_number(netdev_read(device, member, "bonding_slave/ad_aggregator_id").text, 10);
	return own <= 0 || own == aggregator;
}

static void read_bond(const struct device *device, const char *bond, struct members *members)
{
	struct attribute list = netdev_read(device, bond, "bonding/slaves");
	char *rest;

	if (list.failed)
		return;
	int64_t aggregator = text_number(netdev_read(device, bond, "bonding/ad_aggregator").text, 10);
	struct members read = { .is_bond = true };

	for (char *name = strtok_r(list.text, " ", &rest); name && read.count < MAX_MEMBERS;
	     name = strtok_r(NULL, " ", &rest)) {
		text_clean(read.netdevs[read.count], NETDEV_SIZE, name);
		read.up |= (unsigned)carries(device, name, aggregator) << read.count;
		read.count++;
	}
	*members = read;
}

/* A bridge's member or a bond's backup needs no address. The bond's active member need not be an RDMA device. */
static bool leaves_address_to_another(const struct device *device, const struct port *port)
{
	return netdev_has(device, port->master[0] ? port->master : port->netdev, "brport") ||
	       strcmp(netdev_read(device, port->netdev, "bonding_slave/state").text, "backup") == 0;
}

void netdev_read_link(const struct device *device, struct port *port)
{
	if (!port->netdev[0])
		return;
	port->rate.mbps = values_netdev_speed(netdev_read(device, port->netdev, "speed").text);
	port->counters[COUNTER_LINK_DOWNED] =
		values_counter(netdev_read(device, port->netdev, "carrier_down_count").text);
	read_bond(device, port->netdev, &port->bond);
	if (port->bond.is_bond)
		text_copy(port->master, sizeof(port->master), port->netdev);
	else
		find_bond(device, port->netdev, port->master);
	port->is_enslaved = port->lacks_ip && leaves_address_to_another(device, port);

	/* To answer, mlx5 asks its firmware for all its statistics. */
	if (device->probing->request.is_thorough)
		port->crc_errors =
			1 + values_counter(netdev_read(device, port->netdev, "statistics/rx_crc_errors").text);
}

/* Finds the uplink among a function's representors. Returns its plane, or -1. */
static int find_uplink(const struct device *device, const char *function, char uplink[NETDEV_SIZE])
{
	for_each_entry(entry, device->folder, file_path(function, "net").text, NULL) {
		text_clean(uplink, NETDEV_SIZE, entry.name);
		int plane = values_plane(netdev_read(device, uplink, "phys_port_name").text);

		if (plane >= 0)
			return plane;
	}
	return -1;
}

static void add_plane(const struct device *device, int plane, const char *uplink, struct members *planes)
{
	text_copy(planes->netdevs[plane], NETDEV_SIZE, uplink);
	planes->up |= (unsigned)!is_down(device, uplink) << plane;
	planes->count = MAX(planes->count, (unsigned)plane + 1);
}

/* Another function of the card is a plane if it has the same switch id, and no RDMA device of its own. */
static void read_planes(const struct device *device, int own_plane, const char *own, struct members *planes)
{
	const char *pci = device->pci;
	struct attribute switch_id = netdev_read(device, own, "phys_switch_id");
	char function[NAME_SIZE], uplink[NETDEV_SIZE];

	add_plane(device, own_plane, own, planes);
	for (int number = 0; number < FUNCTIONS_OF_A_CARD; number++) {
		text_format(function, sizeof(function), "device/../%.*s.%d", (int)strcspn(pci, "."), pci, number);
		if (sysfs_exists(device->folder, file_path(function, "infiniband").text))
			continue;
		int plane = find_uplink(device, function, uplink);
		if (plane >= 0 && strcmp(netdev_read(device, uplink, "phys_switch_id").text, switch_id.text) == 0)
			add_plane(device, plane, uplink, planes);
	}
}

void netdev_read_uplinks(const struct device *device)
{
	struct members uplinks = { 0 };
	char own[NETDEV_SIZE], bond[NETDEV_SIZE];
	int plane = find_uplink(device, "device", own);

	if (plane >= 0 && find_bond(device, own, bond))
		read_bond(device, bond, &uplinks);
	else if (plane >= 0)
		read_planes(device, plane, own, &uplinks);

	/* Stored only when complete, or an abandoned probe would show the unread planes as down. */
	device->adapter->uplinks = uplinks;
}
