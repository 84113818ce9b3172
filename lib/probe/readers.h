/* The parts of the probe. Each is in the file that its prefix names. */
#pragma once

#include "probe/probe.h"
#include "probe/sysfs.h"
#include "probe/values.h"

#define VPD_READ_SIZE 1024 /* the read-only part comes first, and hardware gives four bytes at a time */

#define NET_FOLDER "sys/class/net"
#define FUNCTIONS_FOLDER "sys/bus/pci/devices"
#define HOST_MARK "dev/char"	       /* which udev makes */
#define POD_MARK "dev/termination-log" /* which Kubernetes mounts in every container */
#define FUNCTIONS_OF_A_CARD 8
#define MAX_GPUS 64

/* An RDMA device, and what it is to a job. */
struct device {
	struct probing *probing;
	char folder_name[NAME_MAX + 1];
	char name[NAME_SIZE];
	char pci[PCI_SIZE], parent[PCI_SIZE]; /* as in the snapshot */
	const char *physical;		      /* the path from its folder to its physical function */
	bool is_virtual, is_iwarp, is_soft_roce;
	bool has_no_ports; /* its port folders are only uplinks and representors */
	bool has_room;	   /* in the snapshot */
	enum role role;	   /* of its ports, unless the config names them */
	enum verbs verbs;
	int ports_error; /* the errno for which they could not be listed */
	unsigned port_count;
	unsigned *ports;	 /* their numbers */
	int folder;		 /* open while it is listed, and again once it has an adapter */
	struct adapter *adapter; /* NULL until it is in the snapshot */
	bool has_thread;
	pthread_t thread;
};

/* The node while it is probed. That is in a child which ends straight after, so none of this is closed or freed. */
struct probing {
	struct probe_request request;
	struct snapshot *snapshot;
	int root, class, netdevs; /* the node's root folder, sys/class/infiniband and sys/class/net */
	unsigned device_count;
	struct device *devices; /* in natural order */
	bool is_scanned;	/* pci_scan() has run */
	bool has_slingshot;	/* it found such a card, with no soft-RoCE on it */
	unsigned gpu_count;
	char gpus[MAX_GPUS][PCI_SIZE]; /* NVIDIA's and AMD's */
};

#define for_each_device(each, probing) for_each_in(each, (probing)->devices, (probing)->device_count)

/* Reads a file in a device's folder, whose name is given as to printf(). */
#define device_read(device, ...) sysfs_read((device)->folder, (device)->adapter, __VA_ARGS__)

/* Lists the devices, with no read that reaches firmware. */
int device_list_read(struct probing *probing, struct error *error);

/* The model of a function, or 0. */
uint32_t pci_model(int folder, const char *function);

/* Fills in the snapshot's bare functions, and finds the GPUs, unless that has been done. */
void pci_scan(struct probing *probing);

/* Whether a function with no RDMA device carries the adapter's traffic too, as a bond's member or as a plane. */
bool pci_is_second_function(int root, const struct snapshot *snapshot, const struct adapter *adapter,
			    const char *pci);

/* Finds the first PCIe link above the adapter that runs below what both its ends support. */
void pci_find_weak_hop(const struct device *device);

/* Fills in each adapter's counts of PCIe errors, and whether ACS is in its way. pci_scan() must have run. */
void pcie_path_read(const struct probing *probing);

/* Enters the devices in the snapshot, and drops those with no room. Fails if a judged port would be missing. */
int adapters_list(struct probing *probing, struct error *error);

/* Reads an adapter's ports, each as far as its role allows and its state makes useful. */
void ports_read(const struct device *device);

/* Reads a file of one of the device's network devices. */
struct attribute netdev_read(const struct device *device, const char *netdev, const char *name);

/* Fills in the port's network device, if it has one in this namespace. */
void netdev_find(const struct device *device, struct port *port);

/* Takes an Ethernet port's rate, link losses and bond from its network device, as far as they can be read. */
void netdev_read_link(const struct device *device, struct port *port);

/* Fills in the IPoIB interfaces of an InfiniBand port. */
void netdev_read_ipoib(const struct device *device, struct port *port);

/* Fills in the uplinks of an adapter that has no ports. */
void netdev_read_uplinks(const struct device *device);

/* Fills in what only people need to know of an adapter whose ports have been read. */
void details_read(const struct device *device);

/* Says of each device whether it has the uverbs device through which programs reach it. */
void verbs_find_devices(struct probing *probing);

/* Marks the adapters that libibverbs does not list. If it lists them all, the snapshot gets a `providers_stamp`. */
void verbs_find_providers(const struct probe_request *request, struct snapshot *snapshot);
