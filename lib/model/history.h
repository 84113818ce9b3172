/*
 * All that a node remembers: its adapters, its link events and its drains. Its size is bounded, and its times are
 * on the node's lifetime.
 */
#pragma once

#include "model/drain_memory.h"
#include "model/event_log.h"

#define REMEMBERED_PORTS 16 /* of one adapter */
#define REMEMBERED_ADAPTERS (2 * MAX_ADAPTERS)
#define REMEMBERED_NODES 64   /* of one host */
#define REMEMBERED_SAMPLES 14 /* an hour's, five minutes apart, and one before them */

/* Checks this close together count as one moment, so that a burst of jobs finds nothing new to write. */
#define HISTORY_TICK (10 * SECOND)

struct sample {
	int64_t at;
	int64_t counters[COUNTER_COUNT];
};

/* The readings of one end's counters. */
struct samples {
	struct sample last; /* `at` is 0 if there is none from this boot */
	unsigned count;
	struct sample items[REMEMBERED_SAMPLES]; /* oldest first, all since the link last came up */
};

/* The answers to MADs since the link last came up, so that a check that sends none agrees with one that did. */
struct link_memory {
	unsigned enabled_lanes;
	int64_t sm_silent_at; /* when the subnet manager last failed to answer; 0 if it has answered since */
	unsigned sm_lid;
	struct samples samples; /* of the switch port; on Ethernet, the port's own CRC errors */
};

struct port_memory {
	enum layer layer;	  /* LAYER_UNREAD for a port that was never seen */
	char netdev[NETDEV_SIZE]; /* on Ethernet, the one whose rate and losses these are */
	bool was_active;
	bool is_down;		/* at the last look */
	bool retired;		/* an admin accepted that it is down; lasts until it is next ACTIVE */
	bool lost_address;	/* at the last check it lacked its IP address, or an IPoIB interface */
	bool had_lease;		/* it has had an address outside 169.254.0.0/16 */
	char ipoib[IPOIB_SIZE]; /* the interfaces that have been up */
	int64_t active_at;	/* when it was last ACTIVE; 0 if it never was */
	int64_t mbps;		/* its rate then */
	int64_t best_mbps;	/* the best rate of the past week */
	int64_t best_at;	/* when it last had that rate */
	int64_t retries[RETRY_COUNT], retries_at; /* as in the snapshot, when last read in this boot */
	struct samples samples;
	struct remote_port remote; /* outlasts the link, to name the cable of a dead one */
	struct link_memory link;
};

/* How long an incident is a finding, and may explain a new one. */
#define INCIDENT_LIFE HOUR

struct incident_memory {
	int64_t total;
	int64_t recent; /* how many, since the last hour that had none */
	int64_t at;	/* of the last; 0 if it is forgiven */
};

struct adapter_memory {
	char key[NAME_SIZE]; /* its PCI address, or a software device's name */
	char name[NAME_SIZE];
	char guid[GUID_SIZE];
	char board[LABEL_SIZE];
	char firmware[LABEL_SIZE];
	uint32_t model;
	bool is_nvlink, role_is_certain;
	bool is_virtual;
	char parent[PCI_SIZE]; /* as in the snapshot */
	bool gone;
	unsigned planes; /* of a switchdev card, a bit for each uplink that has been up */
	bool pcie_is_known;
	struct pcie_link weak_pcie;	/* its PCIe link that ran below its best; all zero if none did */
	char acs_port[PCI_SIZE];	/* as in the snapshot, when last read in this boot */
	int64_t aer[AER_COUNT], aer_at; /* the same */
	unsigned aer_functions;		/* the same */
	struct incident_memory incidents[INCIDENT_COUNT];
	unsigned port_count;
	struct port_memory *ports; /* port 1 first */
};

/* A read that outlasted the probe's deadline, with none succeeding since. `adapter` is empty if there is none. */
struct stuck_read {
	char adapter[NAME_SIZE];
	char file[NAME_SIZE];
	int64_t since;
	int pid; /* of the probe that was abandoned */
	bool infiniband;
};

struct history {
	char node[NODE_NAME_SIZE]; /* whose it is; empty in a file of version 1 */
	char host[NODE_NAME_SIZE]; /* one host can have several nodes */
	struct lifetime lifetime;
	struct stuck_read stuck;
	int64_t providers_stamp; /* as in the snapshot, at the last probe that had no trouble */
	struct {
		int64_t next, read_at;
	} kernel_log; /* the first unread record of this boot, and when the log was last read */
	unsigned adapter_count;
	struct adapter_memory *adapters;
	bool had_real_adapter; /* it had more than MANA or soft-RoCE, if only a virtual function */
	struct event_log log;
	unsigned node_count;
	struct drain_memory *nodes; /* one for each slurmd of the host */
	bool is_upgraded;	    /* it has taken in files of release 0.1.0, which its next save replaces */
};

/* The lifetime at that moment. `lifetime.now` can be some seconds behind, as close checks share one date. */
int64_t history_now(const struct history *history, const struct moment *moment);

/* The memory of a node's drains, made if need be. Returns NULL for lack of memory. */
struct drain_memory *history_of_node(struct history *history, const char *node);

/* Frees its contents, and leaves it empty. */
void history_clear(struct history *history);

/* Adds an empty memory. Returns NULL if there is no room. Pointers to other memories become invalid. */
struct adapter_memory *history_add(struct history *history);
void history_remove(struct history *history, struct adapter_memory *memory);

/* Empties a memory, for another card to take its place. */
void history_reset(struct adapter_memory *memory);

/* The memory of an adapter's port, made if need be. Returns NULL for a number that is not remembered. */
struct port_memory *history_reach_port(struct adapter_memory *memory, unsigned number);

const char *history_key(const struct adapter *adapter);

/* The memory of this very card at this address, or NULL. */
struct adapter_memory *history_of_adapter(const struct history *history, const struct adapter *adapter);

/* Whether one of its ports has worked. */
bool history_was_in_use(const struct adapter_memory *memory);

/* Whether its absence is a fault: it is a physical card that has worked. Virtual devices come and go. */
bool history_is_lasting(const struct adapter_memory *memory);

/* Whether the node has had more than MANA and soft-RoCE, since an admin last accepted it as it is. */
bool history_had_real_adapter(const struct history *history);

/* The memory of a port, or NULL. */
struct port_memory *history_of_port(const struct history *history, const struct snapshot *snapshot,
				    const struct port *port);

/*
 * Drops the past of the ports that a name or a PCI address covers (NULL for all), and accepts those that are down
 * as unused. Returns how many there were.
 */
unsigned history_forget(struct history *history, const char *name);

/* Drops all of the past that can give a finding. An admin's resume accepts the node as it is. */
void history_forgive(struct history *history);

/* Whether the read that the adapter hangs on is the remembered one. */
bool history_is_stuck_on(const struct history *history, const struct adapter *adapter);
