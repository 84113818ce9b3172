/* What people need and no verdict rests on: where a card sits, what it is called, and what network a port is on. */
#include "probe/readers.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <string.h>

#include "probe/values.h"

#define SLOTS_FOLDER "sys/bus/pci/slots"
#define GID_HALF 19 /* "fe80:0000:0000:0000" */

static void read_labels(const struct reader *reader)
{
	struct adapter *adapter = reader->device.adapter;
	unsigned char vpd[VPD_READ_SIZE];
	ssize_t length =
		sysfs_read_bytes(&reader->device, file_path(reader->entry->physical, "vpd").text, vpd, sizeof(vpd));

	if (length <= 0)
		return;
	values_vpd_field(vpd, (size_t)length, "SN", adapter->serial, sizeof(adapter->serial));
	values_vpd_field(vpd, (size_t)length, "PN", adapter->part_number, sizeof(adapter->part_number));
}

/*
 * A card with a PCIe switch of its own is not at its slot's address, but below it. The nearest slot is the card's.
 */
static void find_slot(const struct reader *reader)
{
	struct adapter *adapter = reader->device.adapter;
	struct device root = { .folder = reader->probing->root };
	struct path way = sysfs_link(reader->probing->devices.folder, reader->entry->folder_name);
	const char *nearest = way.text;
	struct dirent **slots;
	int count = sysfs_list(root.folder, SLOTS_FOLDER, &slots);

	for (int i = 0; i < count; i++) {
		struct attribute address = sysfs_read(&root, SLOTS_FOLDER "/%s/address", slots[i]->d_name);
		const char *at = address.text[0] ? strstr(way.text, file_path("", address.text).text) : NULL;

		if (at && at > nearest) {
			nearest = at;
			text_clean(adapter->slot, sizeof(adapter->slot), slots[i]->d_name);
		}
	}
	sysfs_free_list(slots, count);
}

/* An address of either family, as it stands in a GID. */
struct address {
	int family;
	size_t size;
	unsigned char bytes[sizeof(struct in6_addr)];
};

static const unsigned char *bytes_of(const struct sockaddr *socket)
{
	if (socket->sa_family == AF_INET)
		return (const void *)&((const struct sockaddr_in *)(const void *)socket)->sin_addr;
	return ((const struct sockaddr_in6 *)(const void *)socket)->sin6_addr.s6_addr;
}

/* sysfs has no netmasks. For an address that is not this machine's, as in a copied tree, the usual one is taken. */
static unsigned prefix_length(const struct address *address)
{
	unsigned length = address->family == AF_INET ? 24 : 64;
	struct ifaddrs *interfaces;

	if (getifaddrs(&interfaces) < 0)
		return length;
	for (const struct ifaddrs *each = interfaces; each; each = each->ifa_next) {
		if (!each->ifa_addr || !each->ifa_netmask || each->ifa_addr->sa_family != address->family ||
		    memcmp(bytes_of(each->ifa_addr), address->bytes, address->size) != 0)
			continue;
		length = 0;
		for (size_t i = 0; i < address->size; i++)
			length += (unsigned)__builtin_popcount(bytes_of(each->ifa_netmask)[i]);
	}
	freeifaddrs(interfaces);
	return length;
}

static void write_subnet(struct address address, char subnet[SUBNET_SIZE])
{
	unsigned length = prefix_length(&address);
	char text[INET6_ADDRSTRLEN];

	for (unsigned bit = length; bit < 8 * address.size; bit++)
		address.bytes[bit / 8] &= (unsigned char)~(0x80U >> bit % 8);
	if (inet_ntop(address.family, address.bytes, text, sizeof(text)))
		text_format(subnet, SUBNET_SIZE, "%s/%u", text, length);
}

/* Of the port's first IPv4 address, or else of its first. */
static void find_ip_subnet(const struct device *device, struct port *port)
{
	struct address address = { 0 };

	for (unsigned index = 0; index < port->gids.known && address.family != AF_INET; index++) {
		struct in6_addr gid;

		if (!(port->gids.addressed >> index & 1) ||
		    inet_pton(AF_INET6, sysfs_read(device, "ports/%u/gids/%u", port->number, index).text, &gid) !=
			    1)
			continue;
		if (IN6_IS_ADDR_V4MAPPED(&gid))
			address = (struct address){ AF_INET, sizeof(struct in_addr), { 0 } };
		else if (!address.family)
			address = (struct address){ AF_INET6, sizeof(gid), { 0 } };
		else
			continue;
		memcpy(address.bytes, gid.s6_addr + sizeof(gid) - address.size, address.size);
	}
	if (address.family)
		write_subnet(address, port->subnet);
}

/* The first GID is the subnet's prefix and the port's GUID. On Ethernet, that holds of a link-local one. */
static void read_port(const struct reader *reader, struct port *port)
{
	struct attribute gid = sysfs_read(&reader->device, "ports/%u/gids/0", port->number);
	bool infiniband = port->layer == LAYER_INFINIBAND;
	bool is_whole = strlen(gid.text) == 2 * GID_HALF + 1 && values_gid_is_filled(gid.text + GID_HALF);

	if (is_whole && (infiniband || !values_gid_is_address(gid.text)))
		text_clean(port->guid, sizeof(port->guid), gid.text + GID_HALF + 1);
	else if (reader->entry->port_count == 1)
		text_copy(port->guid, sizeof(port->guid), reader->device.adapter->guid);

	/* Until a subnet manager has set it, the prefix is the default. */
	if (is_whole && infiniband && port->state == STATE_ACTIVE) {
		gid.text[GID_HALF] = '\0';
		text_clean(port->subnet, sizeof(port->subnet), gid.text);
	}
	find_ip_subnet(&reader->device, port);
	if (!port->netdev[0])
		netdev_find(reader, port);
	if (port->netdev[0])
		port->mtu = text_id(sysfs_read(&reader->netdevs, "%s/mtu", port->netdev).text);
}

void details_read(const struct reader *reader)
{
	const struct device *device = &reader->device;

	for (struct port *port = device->ports; port < device->ports + device->adapter->port_count; port++)
		if (port->role != ROLE_IGNORED)
			read_port(reader, port);
	if (device->adapter->role != ROLE_JUDGED)
		return;
	find_slot(reader);
	read_labels(reader);
}
