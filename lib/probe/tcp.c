#include "probe/probe.h"

#include <fcntl.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <string.h>

#include "probe/sysfs.h"
#include "util/file.h"

static bool is_reachable(const struct ifaddrs *interface)
{
	const struct sockaddr_in6 *address = (const void *)interface->ifa_addr;

	if (!address || (interface->ifa_flags & (IFF_UP | IFF_RUNNING)) != (IFF_UP | IFF_RUNNING))
		return false;
	return address->sin6_family == AF_INET ||
	       (address->sin6_family == AF_INET6 && !IN6_IS_ADDR_LINKLOCAL(&address->sin6_addr));
}

/* UCX takes its names from sysfs, so knows no alias, and newer releases skip bridges. It warns if given either. */
static bool is_known_to_ucx(const char *name)
{
	struct path folder = file_path("/sys/class/net", name);

	return sysfs_exists(AT_FDCWD, folder.text) &&
	       !sysfs_exists(AT_FDCWD, file_path(folder.text, "bridge").text);
}

bool tcp_list_devices(char *list, size_t size)
{
	struct ifaddrs *interfaces;
	bool whole = true;

	list[0] = '\0';
	if (getifaddrs(&interfaces) < 0)
		return false;
	for (const struct ifaddrs *each = interfaces; each; each = each->ifa_next)
		if (is_reachable(each) && !text_list_has(list, each->ifa_name, strlen(each->ifa_name)) &&
		    is_known_to_ucx(each->ifa_name))
			whole &= text_append(list, size, "%s%s", list[0] ? "," : "", each->ifa_name);
	freeifaddrs(interfaces);
	return whole;
}
