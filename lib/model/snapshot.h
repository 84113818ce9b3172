/* What the probe saw of a node, with no judgement. It has no pointers, so that a child can fill it in. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "model/hardware.h"
#include "model/incident.h"
#include "util/array.h"
#include "util/clock.h"

#define MAX_ADAPTERS 256
#define MAX_PORTS 1024
#define MAX_BARE_FUNCTIONS 256
#define MAX_LOGGED 256

#define NODE_NAME_SIZE 256
#define NAME_SIZE 72 /* the kernel's 63 bytes, a colon and a port number */
#define LABEL_SIZE 72
#define PCI_SIZE 20
#define GUID_SIZE 24
#define NETDEV_SIZE 16
#define SUBNET_SIZE 52
#define IPOIB_SIZE 64 /* for the names of a port's interfaces, with commas */
#define LOADER_ERROR_SIZE 104

#define MAX_MEMBERS 8 /* of a bond, or planes of a card */
#define MAX_PKEYS 8   /* the entries of a partition table that are read, since each can cost a firmware command */
#define MAX_GIDS 64   /* the entries of a GID table that are kept track of */

enum role {
	ROLE_JUDGED,
	ROLE_EXCLUDED,	/* by Exclude=: only its state is read */
	ROLE_NVLINK,	/* never read, since that floods the kernel log */
	ROLE_IGNORED,	/* by Ignore=, or an smi device: never read */
	ROLE_VIRTUAL,	/* a virtual or sub-function that is no rail: jobs keep it, and at most its state is read */
	ROLE_IWARP,	/* that Ports= does not name: jobs keep it, and only its state is read */
	ROLE_NO_RAIL,	/* MANA or soft-RoCE beside real cards, or a blank port: only its state is read */
	ROLE_NOT_GIVEN, /* sysfs shows it to a container that was not given it: never read */
	ROLE_NO_PORTS,	/* an adapter with only switchdev uplinks and representors, or with RoCE disabled */
};

enum verbs {
	VERBS_USABLE,
	VERBS_NO_DEVICE,      /* no uverbs entry in sysfs */
	VERBS_NO_NODE,	      /* an entry, but nothing in /dev/infiniband */
	VERBS_NO_DRIVER_FILE, /* libibverbs does not list it, and is not told to load its provider */
	VERBS_NO_PROVIDER,    /* it does not list it, and we find no provider */
	VERBS_BAD_PROVIDER,   /* it does not list it, though its provider is installed */
};

#define PROVIDER_CONFIG_FOLDER "/etc/libibverbs.d"

struct pcie_link {
	unsigned mts; /* megatransfers a second */
	unsigned lanes;
};

/* The first PCIe link above an adapter that runs below what both its ends support. */
struct weak_hop {
	unsigned number; /* 1 for the adapter's own link; 0 if there is none */
	struct pcie_link actual, possible;
};

/* The links that a port runs on: a bond's members, or a switchdev card's planes. */
struct members {
	bool is_bond;
	unsigned count;
	char netdevs[MAX_MEMBERS][NETDEV_SIZE]; /* planes stand at their numbers; one that is not seen is empty */
	unsigned up;				/* a bit for each */
};

struct adapter {
	char name[NAME_SIZE];
	char pci[PCI_SIZE]; /* empty for a software device */
	char guid[GUID_SIZE];
	char driver[LABEL_SIZE];
	char board[LABEL_SIZE];
	char firmware[LABEL_SIZE];
	uint32_t model;
	enum family family;
	enum role role;
	bool role_is_certain; /* false if its product data, which only root may read, could yet change the role */
	bool lacks_datagrams; /* MANA: UCX opens it all the same, and every rank dies */
	enum verbs verbs;
	char loader_error[LOADER_ERROR_SIZE]; /* why its provider cannot be loaded; or empty */
	struct weak_hop weak_hop;
	unsigned first_port, port_count; /* uplinks and representors are no ports, and are not among these */
	bool is_virtual;		 /* a virtual function or a sub-function */
	char parent[PCI_SIZE];		 /* the physical function that such a device, or soft-RoCE, runs on */
	struct members uplinks;		 /* of a switchdev card, if its virtual function is judged */

	/* Read by a thorough probe. */
	int64_t aer[AER_COUNT];	 /* each count plus one, so that 0 means unread */
	unsigned aer_functions;	 /* a bit for each other function of the card that is counted in */
	bool acs_is_known;	 /* only root may read it */
	char acs_port[PCI_SIZE]; /* the switch port that redirects its traffic with a GPU; or empty */

	/* Details, read only on request. Each is empty where the node does not know it. */
	char serial[LABEL_SIZE], part_number[LABEL_SIZE];
	char slot[LABEL_SIZE]; /* as the machine's firmware names it */

	/* The file being read, and since when. A name that is still here after the probe never answered. */
	char reading[NAME_SIZE];
	int64_t reading_since;
};

/* The first entries of an Ethernet port's GID table, a bit for each. */
struct gid_table {
	unsigned known;	    /* nothing is known of the entries from this index on; MAX_GIDS if the table ended */
	uint64_t filled;    /* not all zero */
	uint64_t addressed; /* an IP address that is not link-local */
};

/* The IPoIB interfaces of a port: its own, and those of its partitions. */
struct ipoib {
	bool is_read;
	char up[IPOIB_SIZE], down[IPOIB_SIZE];
};

struct port {
	char name[NAME_SIZE]; /* "mlx5_0:1" */
	unsigned adapter;
	unsigned number;
	enum role role;
	enum layer layer;
	enum state state;
	unsigned phys_state;		 /* read unless ACTIVE */
	unsigned lid;			 /* read when DOWN; 0 if it has none of its own */
	bool is_excluded;		 /* judged, since Ports= names it, but Exclude= keeps jobs off it */
	bool needs_name;		 /* judged only because Ports= names it; Ports=COUNT would skip it */
	bool lacks_ip;			 /* ACTIVE Ethernet, with no GID but link-local ones */
	bool is_self_assigned;		 /* its only addresses are in 169.254.0.0/16 */
	bool is_enslaved;		 /* it needs no address, as a bridge's member or a bond's backup */
	char master[NETDEV_SIZE];	 /* the bond that its network device is, or is a member of */
	struct rate rate;		 /* read unless DOWN; Ethernet may have no width or speed */
	int64_t counters[COUNTER_COUNT]; /* read when ACTIVE; Ethernet has only its carrier losses */
	struct gid_table gids;		 /* read on judged, ACTIVE Ethernet */
	char netdev[NETDEV_SIZE];	 /* on InfiniBand, read only with the details */
	struct members bond;		 /* read on judged, ACTIVE Ethernet */
	struct ipoib ipoib;		 /* read on judged, ACTIVE InfiniBand */

	/* Read by a thorough probe. Each is the count plus one, so that 0 means unread. */
	int64_t retries[RETRY_COUNT];
	int64_t crc_errors; /* on Ethernet */

	/* Read on request. */
	uint64_t traffic;	  /* bytes sent and received, which may wrap */
	unsigned traffic_sources; /* a bit for each pair of counters in that sum; 0 if none could be read */

	/* Details, read only on request. Each is empty or 0 where the node does not know it. */
	char guid[GUID_SIZE];	  /* "0002:c903:0000:0011" */
	unsigned mtu;		  /* of the network device */
	char subnet[SUBNET_SIZE]; /* InfiniBand's prefix, "fe80:0000:0000:0000"; or "192.0.2.0/24" */
	char pkeys[MAX_PKEYS * sizeof("0xffff")]; /* in the order of its table: "0x800b,0x7fff" */
};

/* A PCI network function with no RDMA device, which is either an InfiniBand card or has no network device. */
struct bare_function {
	char pci[PCI_SIZE];
	uint32_t model;
	bool infiniband;
	bool has_netdev, has_driver;
	bool passed_through; /* bound to vfio: a virtual machine has it, and it is no fault */
};

/* The kernel's records of one kind for one PCI function. */
struct logged {
	char pci[PCI_SIZE];
	enum incident incident;
	int64_t count;
	int64_t number, age; /* of the last */
};

/* What is new in the kernel's log. */
struct kernel_log {
	int64_t next; /* the number of the first record that is still unread; 0 if the log was not read */
	bool is_cut_short;
	unsigned count;
	struct logged entries[MAX_LOGGED];
};

struct snapshot {
	struct moment taken;
	bool listed;		 /* every adapter and port is here, even if some could not be read */
	bool abandoned;		 /* the probe ran into its deadline */
	bool behind_stuck_probe; /* there was no probe, as the last one is still in its read */
	bool omits_unjudged;	 /* there was no room for some devices that are not judged, but that jobs keep */
	unsigned gpu_count;	 /* NVIDIA's, beside which UCX has devices of its own */
	bool providers_in_doubt; /* libibverbs did not say in time which adapters it lists */
	int64_t providers_stamp; /* a hash of the installed providers, if libibverbs lists all adapters; or 0 */
	char trouble[160];	 /* why the probe failed, where no adapter is to blame */

	/* The counts stand before the arrays so that a small node touches few pages. */
	unsigned adapter_count, port_count, bare_count;
	struct kernel_log log;
	struct adapter adapters[MAX_ADAPTERS]; /* in natural order */
	struct port ports[MAX_PORTS];	       /* in natural order */
	struct bare_function bare[MAX_BARE_FUNCTIONS];
};

#define for_each_adapter(each, snapshot) for_each_in(each, (snapshot)->adapters, (snapshot)->adapter_count)
#define for_each_port(each, snapshot) for_each_in(each, (snapshot)->ports, (snapshot)->port_count)
#define for_each_port_of(each, snapshot, owner)                                                                    \
	for_each_in(each, (snapshot)->ports + (owner)->first_port, (owner)->port_count)

const struct adapter *snapshot_adapter_of(const struct snapshot *snapshot, const struct port *port);

/* For a virtual function on a switchdev card, the card's adapter, which has the uplinks; otherwise NULL. */
const struct adapter *snapshot_uplinks_below(const struct snapshot *snapshot, const struct adapter *adapter);

/* Whether a switchdev card has a virtual function that is judged. */
bool snapshot_has_rail_above(const struct snapshot *snapshot, const struct adapter *card);

/* The function with no RDMA device at that address, or NULL. */
const struct bare_function *snapshot_find_bare(const struct snapshot *snapshot, const char *pci);

/* The address of the PCI function that has the adapter's link; or empty. */
const char *snapshot_function_of(const struct adapter *adapter);

/* Whether the port has no address because another member of its bond has it. */
bool snapshot_is_standby(const struct snapshot *snapshot, const struct port *port);

/* Whether the port is judged and ACTIVE. */
bool snapshot_is_live(const struct port *port);
bool snapshot_has_live_port(const struct snapshot *snapshot, const struct adapter *adapter);

/* Whether an InfiniBand link has trained, and waits for a subnet manager. */
bool snapshot_awaits_sm(const struct port *port);

/* Whether the port's kind and state let it send MADs. */
bool snapshot_takes_mads(const struct snapshot *snapshot, const struct port *port);

bool snapshot_has_judged_port(const struct snapshot *snapshot, const struct adapter *adapter);

/* "4X NDR 400 Gb/s"; or just "25 Gb/s" on other link layers, which invent a width. */
struct phrase snapshot_rate_text(const struct port *port);

/* Whether two adapters are functions of one card. */
bool snapshot_same_card(const struct adapter *one, const struct adapter *other);

/* Whether the adapter has a judged InfiniBand port. */
bool snapshot_has_infiniband(const struct snapshot *snapshot, const struct adapter *adapter);

/* Whether a name as an admin writes it, "mlx5_0:1" or "mlx5_0" in any letter case, covers the port of that name. */
bool snapshot_name_covers(const char *name, const char *port);
