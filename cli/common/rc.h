/*
 * A reliable connection (RC) through one port, set up as a job's libraries would set it up. The loopback and the
 * ping-pong both use it. Any call may hang on a sick adapter, so all belong in a child.
 */
#pragma once

#include <infiniband/verbs.h>

#include "model/port_query.h"

#define RC_AUTO (-1)
#define RC_FULL_MEMBER 0x8000

/* What a job may choose for itself. */
struct rc_settings {
	int gid_index;
	int pkey, pkey_index; /* the key goes first */
	int service_level, traffic_class;
	int mtu; /* in bytes */
};

#define RC_DEFAULTS ((struct rc_settings){ RC_AUTO, RC_AUTO, RC_AUTO, RC_AUTO, RC_AUTO, RC_AUTO })

/* What the other end must know of a port. */
struct rc_address {
	union ibv_gid gid;
	uint16_t lid;
	enum ibv_mtu mtu;
};

enum rc_status {
	RC_READY,
	RC_FAILED,
	RC_UNLISTED,	/* libibverbs does not have the device */
	RC_UNSUPPORTED, /* EFA has no connections, and iWARP makes them only through the connection manager */
};

struct rc_port {
	uint8_t number;
	struct ibv_port_attr attributes;
	struct ibv_context *context;
	struct ibv_pd *domain;
	struct ibv_mr *region;
	struct ibv_comp_channel *channel;
	struct ibv_cq *completions;

	/* From rc_find_path(). */
	struct rc_settings settings;
	struct rc_address address;
	uint8_t gid_index;
	uint16_t pkey, pkey_index;

	char trouble[128]; /* after a failure: "cannot register memory (cause)" */
};

/* Opens a port of the device of that name. Whatever it returns, rc_close() must follow. */
enum rc_status rc_open(struct rc_port *port, const char *device, unsigned number);
void rc_close(const struct rc_port *port);

/* Like the calls below, this returns -1 with `trouble` and errno set. `access` is beyond IBV_ACCESS_LOCAL_WRITE. */
int rc_register(struct rc_port *port, void *memory, size_t size, int access);

/* Chooses the partition key, the GID, the MTU and the traffic class. */
int rc_find_path(struct rc_port *port, const struct rc_settings *settings);

/* Makes the queue that all queue pairs complete to, with a channel to sleep on. */
int rc_make_completions(struct rc_port *port, unsigned size);

/* Makes a queue pair with room for `depth` sends and one receive, or returns NULL. */
struct ibv_qp *rc_make_pair(struct rc_port *port, unsigned depth);

/* The wait for an acknowledgement is 4.096 us, doubled `timeout` times. */
int rc_connect(struct rc_port *port, struct ibv_qp *pair, const struct rc_address *peer, uint32_t peer_pair,
	       uint8_t timeout);

/* Sets `trouble` and returns -1. */
int rc_fail(struct rc_port *port, const char *action, const char *cause);

/* The choices themselves, which call no device. A higher rank is better, and 0 is of no use. */
unsigned rc_rank_gid(const union ibv_gid *gid, bool roce_v2);
unsigned rc_rank_pkey(uint16_t pkey, int wanted);
struct ibv_ah_attr rc_route(const struct rc_port *port, const struct rc_address *peer);

bool rc_is_link_local(const union ibv_gid *gid);
unsigned rc_mtu_bytes(enum ibv_mtu mtu);

/* Sends a message from a port to itself, and fills in the answers on the loopback. */
void loopback_try(const char *device, unsigned port, struct port_query *query);
