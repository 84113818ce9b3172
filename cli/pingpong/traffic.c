#include "cli/pingpong/traffic.h"

#include <time.h>

#include "util/child.h"

#define MILLISECOND_NS INT64_C(1000000)
#define ACK_TIMEOUT 18 /* 1.07 s, which is about what UCX takes */
#define DEPTH 32       /* messages in each queue pair */

/* Time for three retries. A device's own count is no limit: some wait four times as long as they are told. */
#define GIVE_UP_NS (4000 * MILLISECOND_NS)

#define PING_BYTES 8
#define PINGS 100
#define PINGING_NS (50 * MILLISECOND_NS)
#define PING_SPIN_NS 50000 /* to wake from sleep takes longer than a round trip */

#define GROWING_NS (1000 * MILLISECOND_NS)
#define FIRST_WINDOW 32 /* packets */

static int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 * MILLISECOND_NS + now.tv_nsec;
}

int traffic_open(struct traffic *traffic, struct endpoint *own)
{
	struct rc_port *port = &traffic->port;
	struct ibv_wc stale;

	if (!port->completions && rc_make_completions(port, QUEUE_PAIRS * (DEPTH + 1)) < 0)
		return -1;
	traffic->posted = traffic->arrived = traffic->streamed_ns = traffic->window = 0;
	own->address = port->address;
	own->key = port->region->rkey;
	own->memory = (uintptr_t)port->region->addr;
	for (unsigned i = 0; i < QUEUE_PAIRS; i++) {
		struct ibv_qp *old = traffic->pairs[i];

		/* The new one first, so that it has another number. */
		if (!(traffic->pairs[i] = rc_make_pair(port, DEPTH)))
			return -1;
		if (old)
			ibv_destroy_qp(old);
		traffic->in_flight[i] = 0;
		own->pairs[i] = traffic->pairs[i]->qp_num;
	}
	while (ibv_poll_cq(port->completions, 1, &stale) > 0)
		continue;
	return 0;
}

enum outcome traffic_connect(struct traffic *traffic)
{
	for (unsigned i = 0; i < QUEUE_PAIRS; i++)
		if (rc_connect(&traffic->port, traffic->pairs[i], &traffic->peer.address, traffic->peer.pairs[i],
			       ACK_TIMEOUT) < 0)
			return OUTCOME_UNREACHABLE;
	return OUTCOME_PASSED;
}

static unsigned packet_size(const struct traffic *traffic)
{
	return rc_mtu_bytes(MIN(traffic->port.address.mtu, traffic->peer.address.mtu));
}

/* The id carries the queue pair and the size to the completion, which has no size for a write. */
static int post(struct traffic *traffic, unsigned pair, uint32_t size)
{
	const struct ibv_mr *region = traffic->port.region;
	struct ibv_sge from = { (uintptr_t)region->addr, size, region->lkey };
	struct ibv_send_wr *refused, write = {
		.wr_id = (uint64_t)size * QUEUE_PAIRS + pair,
		.sg_list = &from,
		.num_sge = 1,
		.opcode = IBV_WR_RDMA_WRITE,
		.wr.rdma = { traffic->peer.memory, traffic->peer.key },
	};

	traffic->in_flight[pair]++;
	return ibv_post_send(traffic->pairs[pair], &write, &refused) == 0 ? 0 : -1;
}

/* Returns the bytes that have been acknowledged since the last call, or -1 if a write has failed. */
static int64_t collect(struct traffic *traffic)
{
	struct ibv_wc completions[32];
	int count = ibv_poll_cq(traffic->port.completions, ARRAY_SIZE(completions), completions);
	int64_t bytes = 0;

	for (int i = 0; i < count; i++) {
		if (completions[i].status != IBV_WC_SUCCESS)
			return -1;
		traffic->in_flight[completions[i].wr_id % QUEUE_PAIRS]--;
		bytes += (int64_t)(completions[i].wr_id / QUEUE_PAIRS);
	}
	return count < 0 ? -1 : bytes;
}

/* Like collect(), but waits for some, and returns -1 at the deadline. It sleeps: a job may have one processor. */
static int64_t await_bytes(struct traffic *traffic, int64_t spin_until, int64_t deadline)
{
	struct rc_port *port = &traffic->port;
	int64_t bytes;

	while ((bytes = collect(traffic)) == 0) {
		struct ibv_cq *completions;
		void *unused;

		if (now_ns() < spin_until)
			continue;
		if (ibv_req_notify_cq(port->completions, 0) != 0)
			return -1;
		if ((bytes = collect(traffic)) != 0)
			break;
		if (child_await(port->channel->fd, clock_uptime() + (deadline - now_ns()) / MILLISECOND_NS) < 0 ||
		    ibv_get_cq_event(port->channel, &completions, &unused) < 0)
			return -1;
		ibv_ack_cq_events(completions, 1);
	}
	return bytes;
}

/* Returns the time until a small write is acknowledged, or -1. */
static int64_t time_round_trip(struct traffic *traffic, int64_t deadline)
{
	int64_t start = now_ns();

	if (post(traffic, 0, PING_BYTES) < 0 || await_bytes(traffic, start + PING_SPIN_NS, deadline) < 0)
		return -1;
	return MAX(now_ns() - start, 1);
}

/* Each queue pair may be hashed to a path of its own, so each is tried. */
static bool all_pairs_carry(struct traffic *traffic, uint32_t size)
{
	int64_t deadline = now_ns() + GIVE_UP_NS;

	for (unsigned pair = 0; pair < QUEUE_PAIRS; pair++)
		if (post(traffic, pair, size) < 0)
			return false;
	for (int64_t left = (int64_t)size * QUEUE_PAIRS, arrived; left > 0; left -= arrived)
		if ((arrived = await_bytes(traffic, 0, deadline)) < 0)
			return false;
	return true;
}

enum outcome traffic_ping(struct traffic *traffic, int64_t *round_trip_ns)
{
	*round_trip_ns = 0;
	if (!all_pairs_carry(traffic, PING_BYTES))
		return OUTCOME_UNREACHABLE;
	if (!all_pairs_carry(traffic, packet_size(traffic)))
		return OUTCOME_MTU;

	/* The shortest, as the others include time in which this process was not running. */
	int64_t start = now_ns();

	for (unsigned i = 0; i < PINGS && now_ns() < start + PINGING_NS; i++) {
		int64_t taken = time_round_trip(traffic, start + GIVE_UP_NS / 2);

		if (taken < 0)
			break;
		*round_trip_ns = *round_trip_ns ? MIN(*round_trip_ns, taken) : taken;
	}
	return OUTCOME_PASSED;
}

/*
 * The window and the messages grow with what arrives in the first second. So a fast link is full within a
 * millisecond, and a slow one is not left with minutes of backlog. So does the number of queue pairs: a lost packet
 * has all that follow it in its queue pair sent again, and only a long queue makes that show in the rate.
 */
static int fill_window(struct traffic *traffic)
{
	int64_t packet = packet_size(traffic), window = MAX(FIRST_WINDOW * packet, traffic->window);
	uint32_t size = (uint32_t)MIN(window / FIRST_WINDOW / packet * packet, TRAFFIC_MEMORY);
	unsigned pairs = (unsigned)MIN(size / packet, QUEUE_PAIRS);

	for (; traffic->posted - traffic->arrived + size <= window; traffic->posted += size) {
		unsigned emptiest = 0;

		for (unsigned pair = 1; pair < pairs; pair++)
			emptiest = traffic->in_flight[pair] < traffic->in_flight[emptiest] ? pair : emptiest;
		if (traffic->in_flight[emptiest] >= DEPTH)
			break;
		if (post(traffic, emptiest, size) < 0)
			return -1;
	}
	return 0;
}

int64_t traffic_stream(struct traffic *traffic, int64_t ms)
{
	int64_t start = now_ns(), end = start + ms * MILLISECOND_NS, more, earlier = traffic->arrived;

	while ((now_ns() >= end || fill_window(traffic) == 0) && traffic->arrived < traffic->posted &&
	       (more = await_bytes(traffic, 0, end + GIVE_UP_NS - GROWING_NS)) >= 0) {
		traffic->arrived += more;
		if (traffic->streamed_ns + now_ns() - start < GROWING_NS)
			traffic->window = traffic->arrived / 4;
	}
	int64_t taken = MAX(now_ns(), end) - start;

	traffic->streamed_ns += taken;

	/* Or a link that dies near the end would keep most of its rate. */
	if (traffic->arrived < traffic->posted)
		return 0;
	return (int64_t)((double)(traffic->arrived - earlier) * 8e9 / (double)MAX(taken, 1));
}
