/* Finds the adapters and their ports, and settles which may be read, before any port's file is touched. */
#pragma once

#include "probe/probe.h"
#include "probe/sysfs.h"

/* Fills the snapshot's lists, and one device for each adapter. Fails if the list would not be whole. */
int adapters_list(int root, const struct probe_request *request, struct snapshot *snapshot, struct device *devices,
		  struct error *error);
