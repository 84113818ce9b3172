/* What people need and no verdict rests on: where a card sits, what it is called, and what network a port is on. */
#include "probe/readers.h"

#include <arpa/inet.h>
#include <ifaddrs.h>

#define SLOTS_FOLDER "sys/bus/pci/slots"
#define GID_HALF 19 /* "fe80:0000:0000:0000" */

static void read_labels(const struct device *device)
{
	struct adapter *adapter = device->adapter;
	unsigned char vpd[VPD_READ_SIZE];
	ssize_t length =
		sysfs_bytes(device->folder, adapter, file_path(device->physical, "vpd").text, vpd, sizeof(vpd));

	if (length <= 0)
		return;
	values_vpd_field(vpd, (size_t)length, "SN", adapter->serial, sizeof(adapter->serial));
	values_vpd_field(vpd, (size_t)length, "PN", adapter->part_number, sizeof(adapter->part_number));
}

/* The slot is the nearest one above the adapter, as a card may have a PCIe switch of its own in between. */
static void find_slot(const struct device *device)
{
	struct adapter *adapter = device->adapter;
	int root = device->probing->root;
	struct path way = sysfs_link(device->probing->class, device->folder_name);
	const char *nearest = way.text;

	for_each_entry(slot, root, SLOTS_FOLDER, NULL) {
		struct attribute address = sysfs_read(root, NULL, SLOTS_FOLDER "/%s/address", slot.name);
		const char *at = address.text[0] ? strstr(way.text, file_path("", address.text).text) : NULL;

		if (at && at > nearest) {
			nearest = at;
			text_clean(adapter->slot, sizeof(adapter->slot), slot.name);
		}
	}
}

static const unsigned char *bytes_of(const struct sockaddr *socket)
{
	if (socket->sa_family == AF_INET)
		return (const void *)&((const struct sockaddr_in *)(const void *)socket)->sin_addr;
	return ((const struct sockaddr_in6 *)(const void *)socket)->sin6_addr.s6_addr;
}

/* sysfs has no netmasks. For an address that is not this machine's, as in a copied tree, the usual one is taken. */
static unsigned prefix_length(int family, const unsigned char *address, size_t size)
{
	unsigned length = family == AF_INET ? 24 : 64;
	struct ifaddrs *interfaces;

	if (getifaddrs(&interfaces) < 0)
		return length;
	for (const struct ifaddrs *each = interfaces; each; each = each->ifa_next) {
		if (!each->ifa_addr || !each->ifa_netmask || each->ifa_addr->sa_family != family ||
		    memcmp(bytes_of(each->ifa_addr), address, size) != 0)
			continue;
		length = 0;
		for (size_t i = 0; i < size; i++)
			length += (unsigned)__builtin_popcount(bytes_of(each->ifa_netmask)[i]);
	}
	freeifaddrs(interfaces);
	return length;
}

/* An IPv4 address is the last four bytes of its GID. */
static void write_subnet(struct in6_addr gid, char subnet[SUBNET_SIZE])
{
	int family = IN6_IS_ADDR_V4MAPPED(&gid) ? AF_INET : AF_INET6;
	size_t size = family == AF_INET ? sizeof(struct in_addr) : sizeof(gid);
	unsigned char *address = gid.s6_addr + sizeof(gid) - size;
	unsigned length = prefix_length(family, address, size);
	char text[INET6_ADDRSTRLEN];

	for (unsigned bit = length; bit < 8 * size; bit++)
		address[bit / 8] &= (unsigned char)~(0x80U >> bit % 8);
	if (inet_ntop(family, address, text, sizeof(text)))
		text_format(subnet, SUBNET_SIZE, "%s/%u", text, length);
}

/* Goes by the port's first IPv4 address, or else by its first IPv6 address. */
static void find_ip_subnet(const struct device *device, struct port *port)
{
	struct in6_addr gid, chosen = IN6ADDR_ANY_INIT;

	for (unsigned index = 0; index < port->gids.known && !IN6_IS_ADDR_V4MAPPED(&chosen); index++)
		if (port->gids.addressed >> index & 1 &&
		    inet_pton(AF_INET6, device_read(device, "ports/%u/gids/%u", port->number, index).text, &gid) ==
			    1 &&
		    (IN6_IS_ADDR_V4MAPPED(&gid) || IN6_IS_ADDR_UNSPECIFIED(&chosen)))
			chosen = gid;
	if (!IN6_IS_ADDR_UNSPECIFIED(&chosen))
		write_subnet(chosen, port->subnet);
}

/* The subnet manager fills the table, and may leave gaps. A key's top bit only says that it is a full member. */
static void read_pkeys(const struct device *device, struct port *port)
{
	for (unsigned index = 0; index < MAX_PKEYS; index++) {
		unsigned long key =
			strtoul(device_read(device, "ports/%u/pkeys/%u", port->number, index).text, NULL, 16);

		if (key & 0x7fff)
			text_append(port->pkeys, sizeof(port->pkeys), "%s0x%04lx", port->pkeys[0] ? "," : "",
				    key & 0xffff);
	}
}

/* The first GID is the subnet's prefix and the port's GUID. On Ethernet, only a link-local one has the GUID. */
static void read_port(const struct device *device, struct port *port)
{
	struct attribute gid = device_read(device, "ports/%u/gids/0", port->number);
	bool infiniband = port->layer == LAYER_INFINIBAND;
	bool is_whole = strlen(gid.text) == 2 * GID_HALF + 1 && values_gid_is_filled(gid.text + GID_HALF);

	if (is_whole && (infiniband || !values_gid_is_address(gid.text)))
		text_clean(port->guid, sizeof(port->guid), gid.text + GID_HALF + 1);
	else if (device->port_count == 1)
		text_copy(port->guid, sizeof(port->guid), device->adapter->guid);

	/* Until a subnet manager has set it, the prefix is the default. */
	if (is_whole && infiniband && port->state == STATE_ACTIVE) {
		gid.text[GID_HALF] = '\0';
		text_clean(port->subnet, sizeof(port->subnet), gid.text);
	}
	if (infiniband && port->state == STATE_ACTIVE)
		read_pkeys(device, port);
	find_ip_subnet(device, port);
	if (!port->netdev[0])
		netdev_find(device, port);
	if (port->netdev[0])
		port->mtu = text_id(netdev_read(device, port->netdev, "mtu").text);
}

void details_read(const struct device *device)
{
	for_each_port_of(port, device->probing->snapshot, device->adapter)
		if (port->role != ROLE_IGNORED)
			read_port(device, port);
	if (device->adapter->role != ROLE_JUDGED)
		return;
	find_slot(device);
	read_labels(device);
}
