#include "probe/tcp.h"

#include <fcntl.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <string.h>

#include "probe/sysfs.h"
#include "util/file.h"
#include "util/text.h"

static bool is_reachable(const struct ifaddrs *interface)
{
	const struct sockaddr_in6 *address = (const void *)interface->ifa_addr;

	if (!address || (interface->ifa_flags & (IFF_UP | IFF_RUNNING)) != (IFF_UP | IFF_RUNNING))
		return false;
	return address->sin6_family == AF_INET ||
	       (address->sin6_family == AF_INET6 && !IN6_IS_ADDR_LINKLOCAL(&address->sin6_addr));
}

bool tcp_find_devices(struct tcp_devices *devices)
{
	struct ifaddrs *interfaces;
	char *names = devices->names;
	bool whole = true;

	*devices = (struct tcp_devices){ 0 };
	if (getifaddrs(&interfaces) < 0)
		return false;
	for (const struct ifaddrs *each = interfaces; each; each = each->ifa_next) {
		struct path folder = file_path("/sys/class/net", each->ifa_name);

		/* UCX takes its names from sysfs, so it knows no alias. */
		if (!is_reachable(each) || text_list_has(names, each->ifa_name, strlen(each->ifa_name)) ||
		    !sysfs_exists(AT_FDCWD, folder.text))
			continue;
		whole &= text_append(names, sizeof(devices->names), "%s%s", names[0] ? "," : "", each->ifa_name);
		devices->has_bridge |= sysfs_exists(AT_FDCWD, file_path(folder.text, "bridge").text);
	}
	freeifaddrs(interfaces);
	return whole;
}
