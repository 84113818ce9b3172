/* libibmad's own calls ask one thing at a time, so every silent port of a sweep would add its whole timeout. */
#include "probe/mads.h"

#include <errno.h>
#include <infiniband/umad.h>
#include <stdalign.h>
#include <stdbool.h>
#include <string.h>

#include "util/array.h"
#include "util/clock.h"

/* As opensm does. Subnet management has no flow control, so more would be dropped. */
#define ON_THE_WIRE 4
#define PACKET_SIZE (sizeof(struct ib_user_mad) + IB_MAD_SIZE)

static const int classes[ROUTE_COUNT] = { IB_SMI_DIRECT_CLASS, IB_SMI_CLASS, IB_PERFORMANCE_CLASS };

struct flight {
	struct mad *query; /* NULL if the place is free */
	uint32_t id;
	unsigned tries;
	int64_t deadline;
};

int mads_open(struct mads *mads, const char *device, unsigned port)
{
	errno = 0;
	*mads = (struct mads){ .port = umad_open_port(device, (int)port) };

	/* libibumad calls every failure to open the device file EIO. */
	if (mads->port < 0)
		return mads->port == -EIO && errno ? errno : ENODEV;
	for (int route = 0; route < ROUTE_COUNT; route++) {
		mads->agents[route] = umad_register(mads->port, classes[route], 1, 0, NULL);
		if (mads->agents[route] < 0) {
			mads_close(mads);
			return EOPNOTSUPP;
		}
	}
	return 0;
}

void mads_close(const struct mads *mads)
{
	umad_close_port(mads->port);
}

struct mad mads_directed(const ib_dr_path_t *path, unsigned attribute, unsigned port)
{
	return (struct mad){ .route = ROUTE_DIRECTED, .to.drpath = *path, .attribute = attribute, .port = port };
}

struct mad mads_counters(unsigned lid, unsigned port)
{
	return (struct mad){
		.route = ROUTE_PERFORMANCE,
		.to = { .lid = (int)lid, .qp = 1, .qkey = IB_DEFAULT_QP1_QKEY },
		.attribute = IB_GSI_PORT_COUNTERS,
		.port = port,
	};
}

static bool send_query(struct mads *mads, struct flight *flight, int timeout)
{
	alignas(struct ib_user_mad) uint8_t packet[PACKET_SIZE] = { 0 };
	uint8_t data[IB_SMP_DATA_SIZE] = { 0 };
	struct mad *query = flight->query;
	ib_rpc_t rpc = {
		.mgtclass = classes[query->route],
		.method = IB_MAD_METHOD_GET,
		.attr.id = query->attribute,
		.dataoffs = IB_SMP_DATA_OFFS, /* that of counters too */
		.datasz = sizeof(data),
		.trid = flight->id = ++mads->last_id,
	};

	if (query->route == ROUTE_PERFORMANCE)
		mad_set_field(data, 0, IB_PC_PORT_SELECT_F, query->port);
	else
		rpc.attr.mod = query->port;
	flight->deadline = clock_uptime() + timeout;
	return mad_build_pkt(packet, &rpc, &query->to, NULL, data) >= 0 &&
	       umad_send(mads->port, mads->agents[query->route], packet, IB_MAD_SIZE, timeout, 0) >= 0;
}

/* Sends the query again, or gives it up if it has had all its tries. */
static void try_again(struct mads *mads, struct flight *flight, struct retry retry)
{
	if (flight->tries++ == retry.tries || !send_query(mads, flight, retry.timeout))
		flight->query = NULL;
}

static void take_reply(struct mads *mads, struct flight *flight, void *packet, struct retry retry)
{
	uint8_t *mad = umad_get_mad(packet);
	unsigned status = mad_get_field(mad, 0, IB_DRSMP_STATUS_F);

	/* The kernel hands back a query that timed out. */
	if (umad_status(packet) == 0)
		flight->query->outcome = !status		     ? OUTCOME_ANSWERED
					 : status == IB_MAD_STS_BUSY ? OUTCOME_BUSY
								     : OUTCOME_REFUSED;
	if (umad_status(packet) != 0 || status == IB_MAD_STS_BUSY) {
		try_again(mads, flight, retry);
		return;
	}
	memcpy(flight->query->answer, mad + IB_SMP_DATA_OFFS, IB_SMP_DATA_SIZE);
	flight->query = NULL;
}

/* A query is given up only once no reply is waiting, so that a busy machine does not mistake it for silence. */
static void await_reply(struct mads *mads, struct flight *flights, int64_t deadline, struct retry retry)
{
	alignas(struct ib_user_mad) uint8_t packet[PACKET_SIZE] = { 0 };
	int length = IB_MAD_SIZE;
	int64_t left = deadline - clock_uptime();
	bool received = umad_recv(mads->port, packet, &length, (int)MAX(left, 1)) >= 0;

	/* The upper half of an id is the kernel's. */
	uint32_t id = (uint32_t)mad_get_field64(umad_get_mad(packet), 0, IB_MAD_TRID_F);

	for (struct flight *flight = flights; flight < flights + ON_THE_WIRE; flight++) {
		if (flight->query && received && flight->id == id)
			take_reply(mads, flight, packet, retry);
		else if (flight->query && !received && flight->deadline <= deadline)
			try_again(mads, flight, retry);
	}
}

void mads_ask(struct mads *mads, struct mad *queries, size_t count, struct retry retry)
{
	struct flight flights[ON_THE_WIRE] = { 0 };

	for (size_t next = 0;;) {
		int64_t earliest = INT64_MAX;

		for (struct flight *flight = flights; flight < flights + ON_THE_WIRE; flight++) {
			while (!flight->query && next < count) {
				*flight = (struct flight){ .query = &queries[next++] };
				try_again(mads, flight, retry);
			}
			if (flight->query)
				earliest = MIN(earliest, flight->deadline);
		}
		if (earliest == INT64_MAX)
			return;
		await_reply(mads, flights, earliest, retry);
	}
}
