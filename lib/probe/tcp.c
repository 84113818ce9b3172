/* The interfaces through which UCX can use TCP. */
#include "probe/readers.h"

#include <fcntl.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>

static bool is_reachable(const struct ifaddrs *interface)
{
	const struct sockaddr_in6 *address = (const void *)interface->ifa_addr;

	if (!address || (interface->ifa_flags & (IFF_UP | IFF_RUNNING)) != (IFF_UP | IFF_RUNNING))
		return false;
	return address->sin6_family == AF_INET ||
	       (address->sin6_family == AF_INET6 && !IN6_IS_ADDR_LINKLOCAL(&address->sin6_addr));
}

/* UCX takes its names from sysfs, so it knows no alias. Returns false if there is no room. */
static bool add_device(struct tcp_devices *devices, const char *folder, const char *name)
{
	struct path device = file_path(folder, name);
	char *names = devices->names;

	if (text_list_has(names, name, strlen(name)) || !sysfs_exists(AT_FDCWD, device.text))
		return true;
	devices->has_bridge |= sysfs_exists(AT_FDCWD, file_path(device.text, "bridge").text);
	return text_append(names, sizeof(devices->names), "%s%s", names[0] ? "," : "", name);
}

static bool find_here(struct tcp_devices *devices)
{
	struct ifaddrs *interfaces;
	bool whole = true;

	if (getifaddrs(&interfaces) < 0)
		return false;
	for (const struct ifaddrs *each = interfaces; each; each = each->ifa_next)
		if (is_reachable(each))
			whole &= add_device(devices, "/" NET_FOLDER, each->ifa_name);
	freeifaddrs(interfaces);
	return whole;
}

/* Another node's tree shows no addresses, so there it is each interface that is up and is no member of another. */
static bool find_under(const char *root, struct tcp_devices *devices)
{
	struct path folder = file_path(root, NET_FOLDER);
	bool whole = true;

	for_each_entry(entry, AT_FDCWD, folder.text, NULL) {
		struct path device = file_path(folder.text, entry.name), name;
		struct attribute state = sysfs_read(AT_FDCWD, NULL, "%s/operstate", device.text);

		text_clean(name.text, sizeof(name.text), entry.name);
		if (text_list_has("up,unknown", state.text, strlen(state.text)) &&
		    !sysfs_exists(AT_FDCWD, file_path(device.text, "master").text))
			whole &= add_device(devices, folder.text, name.text);
	}

	/* Every node has this one, though a capture may not show it. */
	if (!devices->names[0])
		text_copy(devices->names, sizeof(devices->names), "lo");
	return whole;
}

bool tcp_find_devices(const char *root, struct tcp_devices *devices)
{
	*devices = (struct tcp_devices){ 0 };
	return root ? find_under(root, devices) : find_here(devices);
}
