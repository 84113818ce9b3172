/* The network devices of ports: an Ethernet link's rate and losses, IPoIB, a bond's members, a card's planes. */
#include "probe/readers.h"

#include <errno.h>
#include <string.h>

#include "probe/values.h"

#define TYPE_IPOIB "32"

static bool netdev_has(const struct reader *reader, const char *netdev, const char *name)
{
	return netdev[0] && sysfs_exists(reader->netdevs.folder, file_path(netdev, name).text);
}

/* `carrier` cannot be read while a device is down, and "unknown" is what a driver that does not tell leaves. */
static bool is_down(const struct reader *reader, const char *netdev)
{
	struct attribute state = sysfs_read(&reader->netdevs, "%s/operstate", netdev);

	return strcmp(state.text, "down") == 0 || strcmp(state.text, "lowerlayerdown") == 0;
}

/* Gives the bond that a network device is a member of. Returns false, leaving `bond` as it is, if there is none. */
static bool find_bond(const struct reader *reader, const char *netdev, char bond[NETDEV_SIZE])
{
	char master[NETDEV_SIZE];

	if (!netdev[0])
		return false;
	sysfs_link_name(reader->netdevs.folder, file_path(netdev, "master").text, master, sizeof(master));
	return netdev_has(reader, master, "bonding") && text_copy(bond, NETDEV_SIZE, master);
}

/* One function can have several ports. */
static bool belongs_to(const struct reader *reader, const char *netdev, const struct port *port)
{
	return reader->entry->port_count == 1 ||
	       text_number(sysfs_read(&reader->device, "device/net/%s/dev_port", netdev).text, 10) + 1 ==
		       port->number;
}

/* A port can have several devices, of which the first is not a partition's. */
static void find_own(const struct reader *reader, struct port *port)
{
	struct dirent **entries;
	int count = sysfs_list(reader->device.folder, "device/net", &entries);

	for (int i = 0; i < count && !port->netdev[0]; i++)
		if (belongs_to(reader, entries[i]->d_name, port))
			text_clean(port->netdev, sizeof(port->netdev), entries[i]->d_name);
	sysfs_free_list(entries, count);
}

/* A name that has no room is left out whole. */
static void add_name(char list[IPOIB_SIZE], const char *bytes)
{
	char name[NETDEV_SIZE];

	text_clean(name, sizeof(name), bytes);
	if (strlen(list) + 1 + strlen(name) < IPOIB_SIZE)
		text_append(list, IPOIB_SIZE, "%s%s", list[0] ? "," : "", name);
}

void netdev_read_ipoib(const struct reader *reader, struct port *port)
{
	struct dirent **entries;
	int count = sysfs_list(reader->device.folder, "device/net", &entries);
	struct ipoib ipoib = { .is_read = count >= 0 || errno == ENOENT };

	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;

		if (strcmp(sysfs_read(&reader->netdevs, "%s/type", name).text, TYPE_IPOIB) == 0 &&
		    belongs_to(reader, name, port))
			add_name(is_down(reader, name) ? ipoib.down : ipoib.up, name);
	}
	sysfs_free_list(entries, count);
	port->ipoib = ipoib;
}

/*
 * A GID names its network device even if that is a VLAN's, or has gone into a container and shares its name with
 * one of ours. So the name is believed only of the adapter's own device, of a bond, and for a software adapter.
 */
void netdev_find(const struct reader *reader, struct port *port)
{
	char named[NETDEV_SIZE] = "";
	int first = port->gids.filled ? __builtin_ctzll(port->gids.filled) : 0;
	bool is_software = !reader->entry->pci[0] && !reader->entry->is_virtual;

	if (port->layer == LAYER_ETHERNET)
		text_clean(named, sizeof(named),
			   sysfs_read(&reader->device, "ports/%u/gid_attrs/ndevs/%d", port->number, first).text);
	if (named[0] && (is_software || sysfs_exists(reader->device.folder, file_path("device/net", named).text) ||
			 netdev_has(reader, named, "bonding"))) {
		text_copy(port->netdev, sizeof(port->netdev), named);
		return;
	}
	find_own(reader, port);
	if (named[0])
		find_bond(reader, port->netdev, port->netdev);
}

/* A member that the switch does not take into the LACP group has a carrier, but carries nothing. */
static bool carries(const struct reader *reader, const char *member, int64_t aggregator)
{
	const struct device *netdevs = &reader->netdevs;

	if (is_down(reader, member) ||
	    strcmp(sysfs_read(netdevs, "%s/bonding_slave/mii_status", member).text, "down") == 0)
		return false;
	if (aggregator <= 0)
		return true;
	int64_t own = text_number(sysfs_read(netdevs, "%s/bonding_slave/ad_aggregator_id", member).text, 10);
	return own <= 0 || own == aggregator;
}

static void read_bond(const struct reader *reader, const char *bond, struct members *members)
{
	struct attribute list = sysfs_read(&reader->netdevs, "%s/bonding/slaves", bond);
	char *rest;

	if (list.failed)
		return;
	int64_t aggregator = text_number(sysfs_read(&reader->netdevs, "%s/bonding/ad_aggregator", bond).text, 10);
	struct members read = { .is_bond = true };

	for (char *name = strtok_r(list.text, " ", &rest); name && read.count < MAX_MEMBERS;
	     name = strtok_r(NULL, " ", &rest)) {
		text_clean(read.netdevs[read.count], NETDEV_SIZE, name);
		read.up |= (unsigned)carries(reader, name, aggregator) << read.count;
		read.count++;
	}
	*members = read;
}

/* The member that a backup stands by for need not be an RDMA device. */
static bool leaves_address_to_another(const struct reader *reader, const struct port *port)
{
	return netdev_has(reader, port->master[0] ? port->master : port->netdev, "brport") ||
	       strcmp(sysfs_read(&reader->netdevs, "%s/bonding_slave/state", port->netdev).text, "backup") == 0;
}

void netdev_read_link(const struct reader *reader, struct port *port)
{
	if (!port->netdev[0])
		return;
	port->rate.mbps = values_netdev_speed(sysfs_read(&reader->netdevs, "%s/speed", port->netdev).text);
	port->counters[COUNTER_LINK_DOWNED] =
		values_counter(sysfs_read(&reader->netdevs, "%s/carrier_down_count", port->netdev).text);
	read_bond(reader, port->netdev, &port->bond);
	if (port->bond.is_bond)
		text_copy(port->master, sizeof(port->master), port->netdev);
	else
		find_bond(reader, port->netdev, port->master);
	port->is_enslaved = port->lacks_ip && leaves_address_to_another(reader, port);

	/* To answer, mlx5 asks its firmware for all its statistics. */
	if (reader->probing->request->is_thorough)
		port->crc_errors =
			1 + values_counter(
				    sysfs_read(&reader->netdevs, "%s/statistics/rx_crc_errors", port->netdev).text);
}

/* Finds the uplink among a function's representors. Returns its plane, or -1. */
static int find_uplink(const struct reader *reader, const char *function, char uplink[NETDEV_SIZE])
{
	struct dirent **entries;
	int count = sysfs_list(reader->device.folder, file_path(function, "net").text, &entries), plane = -1;

	for (int i = 0; i < count && plane < 0; i++) {
		text_clean(uplink, NETDEV_SIZE, entries[i]->d_name);
		plane = values_plane(sysfs_read(&reader->netdevs, "%s/phys_port_name", uplink).text);
	}
	sysfs_free_list(entries, count);
	return plane;
}

static void add_plane(const struct reader *reader, int plane, const char *uplink, struct members *planes)
{
	text_copy(planes->netdevs[plane], NETDEV_SIZE, uplink);
	planes->up |= (unsigned)!is_down(reader, uplink) << plane;
	if (planes->count <= (unsigned)plane)
		planes->count = (unsigned)plane + 1;
}

/*
 * Another function of the card is a plane of this one if they share a switch, and it has no RDMA device of its own.
 */
static void read_planes(const struct reader *reader, int own_plane, const char *own, struct members *planes)
{
	const char *pci = reader->entry->pci;
	struct attribute switch_id = sysfs_read(&reader->netdevs, "%s/phys_switch_id", own);
	char function[NAME_SIZE], uplink[NETDEV_SIZE];

	add_plane(reader, own_plane, own, planes);
	for (int number = 0; number < FUNCTIONS_OF_A_CARD; number++) {
		text_format(function, sizeof(function), "device/../%.*s.%d", (int)strcspn(pci, "."), pci, number);
		if (sysfs_exists(reader->device.folder, file_path(function, "infiniband").text))
			continue;
		int plane = find_uplink(reader, function, uplink);
		if (plane >= 0 &&
		    strcmp(sysfs_read(&reader->netdevs, "%s/phys_switch_id", uplink).text, switch_id.text) == 0)
			add_plane(reader, plane, uplink, planes);
	}
}

void netdev_read_uplinks(const struct reader *reader)
{
	struct members uplinks = { 0 };
	char own[NETDEV_SIZE], bond[NETDEV_SIZE];
	int plane = find_uplink(reader, "device", own);

	if (plane >= 0 && find_bond(reader, own, bond))
		read_bond(reader, bond, &uplinks);
	else if (plane >= 0)
		read_planes(reader, plane, own, &uplinks);

	/* At one stroke, so that a probe which is abandoned leaves no plane seemingly down. */
	reader->device.adapter->uplinks = uplinks;
}
