#include "cli/pingpong/bus.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "probe/values.h"
#include "util/file.h"

static int64_t most_mbps(const char *function)
{
	char speed[32], width[32];

	file_read_value(AT_FDCWD, file_path(function, "max_link_speed").text, speed, sizeof(speed));
	file_read_value(AT_FDCWD, file_path(function, "max_link_width").text, width, sizeof(width));
	struct pcie_link link = values_pcie_link(speed, width);

	return (int64_t)link.mts * link.lanes;
}

/*
 * Whatever is below one root port shares its link. A virtual machine may show no port, and there a card's
 * functions differ only in their last digit.
 */
struct bus bus_read(const char *device_folder)
{
	struct bus bus = { 0 };
	struct path path;

	if (!realpath(file_path(device_folder, "device").text, path.text))
		return bus;
	for (char *slash; (slash = strrchr(path.text, '/')); *slash = '\0') {
		if (!values_is_pci_address(slash + 1))
			continue;
		int64_t mbps = most_mbps(path.text);
		bool is_adapter = bus.id == 0;

		if (mbps && (!bus.mbps || mbps < bus.mbps))
			bus.mbps = mbps;
		bus.id = text_hash(HASH_START, slash, strlen(slash) - is_adapter);
	}
	return bus;
}
