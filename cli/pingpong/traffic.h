/*
 * The traffic from one port to its peer. It is all RDMA writes, which the far adapter acknowledges by itself, so no
 * figure depends on how soon the far process gets a processor.
 */
#pragma once

#include "cli/common/rc.h"
#include "cli/pingpong/testbed.h"

#define TRAFFIC_MEMORY (1 << 20)

/* A bond or a router gives each queue pair one path by a hash. With fewer, a sound bond may seem half as fast. */
#define QUEUE_PAIRS 8

/* What a peer needs in order to connect and to write. */
struct endpoint {
	struct rc_address address;
	uint32_t pairs[QUEUE_PAIRS];
	uint32_t key;
	uint64_t memory;
};

struct traffic {
	struct rc_port port; /* opened, registered and given its path by the caller */
	struct ibv_qp *pairs[QUEUE_PAIRS];
	unsigned in_flight[QUEUE_PAIRS];
	struct endpoint peer;

	/* The streams since traffic_open(). */
	int64_t posted, arrived, streamed_ns;
	int64_t window;
};

/* Makes new queue pairs in place of any old ones. Returns -1 as the rc_ calls do. */
int traffic_open(struct traffic *traffic, struct endpoint *own);

/* Connects to `peer`. On RoCE the kernel looks for the peer's MAC address now, so a cut may already show here. */
enum outcome traffic_connect(struct traffic *traffic);

/* Sends small messages, and then full-sized packets. */
enum outcome traffic_ping(struct traffic *traffic, int64_t *round_trip_ns);

/* Sends all that it can for that long. Returns the bits a second that were acknowledged; 0 if it broke off. */
int64_t traffic_stream(struct traffic *traffic, int64_t ms);
