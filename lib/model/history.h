/* What a node remembers of its adapters. Its size is bounded, and all its times are on the node's lifetime. */
#pragma once

#include "model/port_query.h"
#include "util/clock.h"

#define REMEMBERED_PORTS 16 /* of one adapter */
#define REMEMBERED_ADAPTERS (2 * MAX_ADAPTERS)
#define REMEMBERED_LOSSES 5
#define REMEMBERED_SAMPLES 14 /* an hour's, five minutes apart, and one before them */

/* The link was lost `count` times between `after` and the next look at it. */
struct loss {
	int64_t after;
	int64_t count;
	int64_t excused; /* how many of them were the fabric's, or planned work */
};

struct sample {
	int64_t at;
	int64_t counters[COUNTER_COUNT];
};

/*
 * What the fabric said of a link since it last came up, so that a check that sends no
 * MAD agrees with one that did.
 */
struct link_memory {
	unsigned enabled_lanes;
	int64_t sm_silent_at; /* when the subnet manager last failed to answer; 0 if it has answered since */
	unsigned sm_lid;
	struct sample last; /* the switch port's counters */
	unsigned sample_count;
	struct sample samples[REMEMBERED_SAMPLES];
};

struct port_memory {
	enum layer layer;	  /* LAYER_UNREAD for a port that was never seen */
	char netdev[NETDEV_SIZE]; /* on Ethernet, the one whose rate and losses these are */
	bool was_active;
	bool is_down;		     /* at the last look */
	bool retired;		     /* an admin accepted that it is down; lasts until it is next ACTIVE */
	int64_t best_mbps;	     /* the best rate of the past week */
	int64_t best_at;	     /* when it last had that rate */
	struct sample last;	     /* the counters at the last look; `at` is 0 if there are none from this boot */
	int64_t retries, retries_at; /* as in the snapshot, when last read in this boot */
	unsigned loss_count, sample_count;
	struct loss losses[REMEMBERED_LOSSES];	   /* oldest first */
	struct sample samples[REMEMBERED_SAMPLES]; /* oldest first, all since the link last came up */
	struct remote_port remote;		   /* outlasts the link, to name the cable of a dead one */
	struct link_memory link;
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
	int64_t providers_stamp; /* of the state in which libibverbs last listed every adapter; 0 for none */
	unsigned adapter_count;
	struct adapter_memory *adapters;
};

/* Frees what it holds, and leaves it empty. */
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

/* The memory of a port, or NULL. */
struct port_memory *history_of_port(const struct history *history, const struct snapshot *snapshot,
				    const struct port *port);

/*
 * Drops the past of the ports that a name or a PCI address covers (NULL for all), and accepts those that are down
 * as unused. Returns how many there were.
 */
unsigned history_forget(struct history *history, const char *name);

/* Drops all that a finding can rest on, as an admin's resume asks. */
void history_forgive(struct history *history);

/* Whether the read that the adapter hangs on is the remembered one. */
bool history_is_stuck_on(const struct history *history, const struct adapter *adapter);
