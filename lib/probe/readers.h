/* The parts of the probe. Each is in the file that its prefix names. */
#pragma once

#include "model/snapshot.h"
#include "probe/device_list.h"
#include "probe/probe.h"

#define VPD_READ_SIZE 1024 /* the read-only part comes first, and hardware gives four bytes at a time */

#define FUNCTIONS_FOLDER "sys/bus/pci/devices"
#define FUNCTIONS_OF_A_CARD 8
#define MAX_GPUS 64

/* The node while it is probed. */
struct probing {
	const struct probe_request *request;
	struct snapshot *snapshot;
	int root;
	int netdevs; /* sys/class/net */
	struct device_list devices;
	bool is_scanned; /* the PCI bus is */
	struct {
		unsigned count;
		char pci[MAX_GPUS][PCI_SIZE];
	} gpus; /* NVIDIA's and AMD's */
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

/* Fills in the snapshot's bare functions, and finds the GPUs, unless that has been done. */
void pci_scan(struct probing *probing);

/* Whether a function with no RDMA device carries the adapter's traffic too, as a bond's member or as a plane. */
bool pci_is_second_function(int root, const struct snapshot *snapshot, const struct adapter *adapter,
			    const char *pci);

/* Fills in the adapter's weak hop, if it has one. */
void pci_find_weak_hop(const struct reader *reader);

/* Fills in the adapter's counts of PCIe errors; and, once the GPUs have been found, whether ACS is in its way. */
void pcie_path_read_errors(const struct reader *reader);
void pcie_path_read_acs(const struct reader *reader);

/* Fills the snapshot's lists, and one reader for each adapter. Fails if a port that is judged would be missing. */
int adapters_list(struct probing *probing, struct reader *readers, struct error *error);

/* Reads an adapter's ports, each as far as its role allows and its state makes useful. */
void ports_read(const struct reader *reader);

/* Fills in the port's network device, if it has one in this namespace. */
void netdev_find(const struct reader *reader, struct port *port);

/* Takes an Ethernet port's rate, link losses and bond from its network device, as far as they can be read. */
void netdev_read_link(const struct reader *reader, struct port *port);

/* Fills in the IPoIB interfaces of an InfiniBand port. */
void netdev_read_ipoib(const struct reader *reader, struct port *port);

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
