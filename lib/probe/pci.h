/* The PCI side of adapters. */
#pragma once

#include "probe/sysfs.h"

/* The address of the function behind an entry of sys/class/infiniband; empty if it is not a PCI function. */
void pci_address(int class, const char *name, char address[PCI_SIZE]);

/* The model of a function, or 0. */
uint32_t pci_model(int folder, const char *function);

/* Fills in the snapshot's bare functions. */
void pci_list_bare(int root, struct snapshot *snapshot);

/* Fills in the adapter's weak hop, if it has one. */
void pci_find_weak_hop(const struct device *device);
