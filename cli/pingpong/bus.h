/* The way from an adapter to the host's memory, which its traffic has to take. */
#pragma once

#include <stdint.h>

struct bus {
	uint32_t id;  /* the same for adapters that share a PCIe link; 0 for a software device */
	int64_t mbps; /* the most that its narrowest link was built for; 0 if that is not known */
};

/* From the device's folder in sysfs. */
struct bus bus_read(const char *device_folder);
