/* What each RDMA device is to a job. It is settled from the kernel's memory, with no read that reaches firmware. */
#pragma once

#include "config/config.h"
#include "probe/sysfs.h"

#define DEVICES_FOLDER "sys/class/infiniband"

struct listed_device {
	char folder_name[NAME_MAX + 1];
	char name[NAME_SIZE];
	char pci[PCI_SIZE], parent[PCI_SIZE]; /* as in the snapshot */
	const char *physical;		      /* the way from its folder to the physical function's */
	bool is_virtual, is_iwarp, is_soft_roce;
	bool has_no_ports; /* although it has port folders: they are uplinks and representors */
	bool has_room;	   /* in the snapshot; for the caller to set */
	enum role role;	   /* of its ports, unless the config names them */
	int ports_error;   /* the errno for which they could not be listed */
	unsigned port_count;
	unsigned *ports; /* their numbers */
};

struct device_list {
	int folder; /* DEVICES_FOLDER, or -1 */
	unsigned count;
	struct listed_device *entries; /* in natural order */
};

/* Free the list even on failure. */
int device_list_read(int root, const struct config *config, struct device_list *devices, struct error *error);
void device_list_free(struct device_list *devices);
