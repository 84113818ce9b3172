/* The parts of the probe. Each is in the file that its prefix names. */
#pragma once

#include "model/snapshot.h"
#include "probe/device_list.h"
#include "probe/probe.h"

#define VPD_READ_SIZE 1024 /* the read-only part comes first, and hardware gives four bytes at a time */

/* The node while it is probed. */
struct probing {
	const struct probe_request *request;
	struct snapshot *snapshot;
	int root;
	int netdevs; /* sys/class/net */
	struct device_list devices;
};

/* All that reading one adapter takes. */
struct reader {
	const struct probing *probing;
	const struct listed_device *entry;
	struct device device;
	struct device netdevs; /* sys/class/net, with its reads held against the same adapter */
};

/* The model of a function, or 0. */
uint32_t pci_model(int folder, const char *function);

/* Fills in the snapshot's bare functions, and counts its GPUs. */
void pci_scan(int root, struct snapshot *snapshot);

/* Fills in the adapter's weak hop, if it has one. */
void pci_find_weak_hop(const struct reader *reader);

/* Fills the snapshot's lists, and one reader for each adapter. Fails if a port that is judged would be missing. */
int adapters_list(struct probing *probing, struct reader *readers, struct error *error);

/* Reads an adapter's ports, each as far as its role allows and its state makes useful. */
void ports_read(const struct reader *reader);

/* Fills in the port's network device, if it has one in this namespace. */
void netdev_find(const struct reader *reader, struct port *port);

/* Takes an Ethernet port's rate, link losses and bond from its network device, as far as they can be read. */
void netdev_read_link(const struct reader *reader, struct port *port);

/* Fills in the uplinks of an adapter that has no ports. */
void netdev_read_uplinks(const struct reader *reader);

/* Fills in what only people need to know of an adapter whose ports have been read. */
void details_read(const struct reader *reader);

/* Says of each adapter whether it has the uverbs device through which programs reach it. */
void verbs_find_devices(int root, struct snapshot *snapshot);

/*
 * Marks this machine's adapters that libibverbs leaves out, or notes that it did not answer. Returns whether it is
 * sure that there are none.
 */
bool providers_find(struct snapshot *snapshot, int64_t deadline);

/* A cheap positive number that changes when an adapter comes into use, or a provider is installed or removed. */
int64_t providers_stamp(const struct snapshot *snapshot);
