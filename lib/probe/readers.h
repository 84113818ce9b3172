/* The parts of the probe. Each is in the file that its prefix names. */
#pragma once

#include "model/snapshot.h"
#include "probe/probe.h"
#include "probe/sysfs.h"

/* The address of the function behind an entry of sys/class/infiniband; empty if it is not a PCI function. */
void pci_address(int class, const char *name, char address[PCI_SIZE]);

/* The model of a function, or 0. */
uint32_t pci_model(int folder, const char *function);

/* Fills in the snapshot's bare functions, and counts its GPUs. */
void pci_scan(int root, struct snapshot *snapshot);

/* Fills in the adapter's weak hop, if it has one. */
void pci_find_weak_hop(const struct device *device);

/* Fills the snapshot's lists, and one device for each adapter. Fails if the list would not be whole. */
int adapters_list(int root, const struct probe_request *request, struct snapshot *snapshot, struct device *devices,
		  struct error *error);

/* Reads an adapter's ports, each as far as its role allows and its state makes useful. */
void ports_read(const struct device *device);

/* Says of each adapter whether it has the uverbs device through which programs reach it. */
void verbs_find_devices(int root, struct snapshot *snapshot);

/* Marks this machine's adapters that libibverbs leaves out. Returns whether it is sure that there are none. */
bool providers_find(struct snapshot *snapshot, int64_t deadline);

/* A cheap positive number that changes when an adapter comes into use, or a provider is installed or removed. */
int64_t providers_stamp(const struct snapshot *snapshot);
