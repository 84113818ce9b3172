/* A port's own files: its state, its rate, its GIDs and its counters. */
#include "probe/readers.h"

#include <errno.h>

/* The GID indexes that jobs pin are low, as the kernel gives an address the first free entry. */
#define GIDS_ALWAYS_READ 16

/* The start of a GID in 169.254.0.0/16, which a host falls back on when it gets no lease. */
#define SELF_ASSIGNED "0000:0000:0000:0000:0000:ffff:a9fe:"

static struct attribute read_port_file(const struct device *device, const struct port *port, const char *name)
{
	return device_read(device, "ports/%u/%s", port->number, name);
}

/* The table has holes where addresses were removed, so only its end proves that there is none. */
static void read_gids(const struct device *device, struct port *port)
{
	bool any_read = false, any_address = false, any_lease = false, is_filled = false;

	for (unsigned index = 0; index < GIDS_ALWAYS_READ || is_filled || !any_lease; index++) {
		errno = 0;
		struct attribute gid = device_read(device, "ports/%u/gids/%u", port->number, index);
		uint64_t bit = index < MAX_GIDS ? UINT64_C(1) << index : 0;

		/* Old kernels refuse to read an empty entry. */
		if (gid.failed && errno != EINVAL) {
			if (any_read && errno == ENOENT) {
				port->gids.known = MAX_GIDS;
				port->lacks_ip = !any_address;
				port->is_self_assigned = any_address && !any_lease;
			}
			return;
		}
		any_read |= !gid.failed;
		is_filled = values_gid_is_filled(gid.text);
		any_address |= values_gid_is_address(gid.text);
		any_lease |= values_gid_is_address(gid.text) && !text_after(gid.text, SELF_ASSIGNED);
		port->gids.filled |= is_filled ? bit : 0;
		port->gids.addressed |= values_gid_is_address(gid.text) ? bit : 0;
		port->gids.known = any_read ? MIN(index + 1, MAX_GIDS) : 0;
	}
}

static int64_t read_counter(const struct device *device, const struct port *port, const char *folder,
			    const char *name)
{
	return values_counter(device_read(device, "ports/%u/%s/%s", port->number, folder, name).text);
}

/* Each driver has names of its own. The first that is there counts. */
static const struct {
	enum retry_counter counter;
	const char *file;
} retry_files[] = {
	{ RETRY_EXHAUSTED, "req_transport_retries_exceeded" }, /* mlx5, from Linux 6.11 */
	{ RETRY_EXHAUSTED, "sq_num_tree" },		       /* mlx4 */
	{ RETRY_EXHAUSTED, "max_retry_exceeded" },	       /* bnxt_re */
	{ RETRY_EXHAUSTED, "retry_exceeded_err" },	       /* soft-RoCE */
	{ RETRY_EXHAUSTED, "req_tx_retry_excd_err" },	       /* ionic */
	{ RETRY_EXHAUSTED, "unresponsive_remote_events" },     /* EFA */
	{ RETRY_TIMEOUTS, "local_ack_timeout_err" },	       /* mlx5 */
	{ RETRY_TIMEOUTS, "to_retransmits" },		       /* bnxt_re */
	{ RETRY_TIMEOUTS, "tx_rdma_ack_timeout" },	       /* ionic */
	{ RETRY_TIMEOUTS, "retrans_timeout_events" },	       /* EFA */
	{ RETRY_RETRANSMITS, "roce_adp_retrans" },	       /* mlx5 */
	{ RETRY_RETRANSMITS, "seq_err_naks_rcvd" },	       /* bnxt_re */
	{ RETRY_RETRANSMITS, "tx_rdma_retx_pkts" },	       /* ionic */
};

/* On InfiniBand, timeouts are read only if the driver does not count exhausted retries. */
static void read_retries(const struct device *device, struct port *port)
{
	for (size_t i = 0; i < ARRAY_SIZE(retry_files); i++) {
		enum retry_counter counter = retry_files[i].counter;
		bool is_wanted = port->layer != LAYER_INFINIBAND ||
				 (counter != RETRY_RETRANSMITS && !port->retries[RETRY_EXHAUSTED]);

		if (is_wanted && !port->retries[counter])
			port->retries[counter] = 1 + read_counter(device, port, "hw_counters", retry_files[i].file);
	}
}

/* Each driver has names of its own. All pairs that are there count, since irdma has one for each IP version. */
static const struct {
	const char *sent, *received;
	unsigned bytes; /* for each count */
} traffic_files[] = {
	{ "counters/port_xmit_data", "counters/port_rcv_data", 4 },
	{ "hw_counters/tx_bytes", "hw_counters/rx_bytes", 1 },			     /* bnxt_re and EFA */
	{ "hw_counters/tx_rdma_ucast_bytes", "hw_counters/rx_rdma_ucast_bytes", 1 }, /* ionic */
	{ "hw_counters/ip4OutOctets", "hw_counters/ip4InOctets", 1 },		     /* irdma */
	{ "hw_counters/ip6OutOctets", "hw_counters/ip6InOctets", 1 },
	{ "hw_counters/sent_pkts", "hw_counters/rcvd_pkts", 256 }, /* soft-RoCE, which counts no bytes */
};

/* A counter of 32 bits stops when it is full, and would then pass for silence. */
static void read_traffic(const struct device *device, struct port *port)
{
	for (size_t i = 0; i < ARRAY_SIZE(traffic_files); i++) {
		int64_t sent = text_number(read_port_file(device, port, traffic_files[i].sent).text, 10),
			received = text_number(read_port_file(device, port, traffic_files[i].received).text, 10);

		if (sent >= 0 && received >= 0 && sent != UINT32_MAX && received != UINT32_MAX) {
			port->traffic += ((uint64_t)sent + (uint64_t)received) * traffic_files[i].bytes;
			port->traffic_sources |= 1U << i;
		}
	}
}

/* The RDMA device's own rate is invented where the kernel does not know the link's mode, and for a bond. */
static void read_active_ethernet(const struct device *device, struct port *port)
{
	/* An iWARP port's one GID is its MAC address. */
	if (!device->is_iwarp)
		read_gids(device, port);
	netdev_find(device, port);
	netdev_read_link(device, port);
	if (port->rate.mbps && !device->probing->request.reads_details)
		return;
	struct rate own = values_rate(read_port_file(device, port, "rate").text);
	if (!port->rate.mbps || port->rate.mbps == own.mbps)
		port->rate = own;
}

static void read_link(const struct device *device, struct port *port, enum state state)
{
	bool infiniband = port->layer == LAYER_INFINIBAND;

	if (state != STATE_ACTIVE)
		port->phys_state = values_numbered(read_port_file(device, port, "phys_state").text);
	if (state == STATE_ACTIVE && port->layer == LAYER_ETHERNET)
		read_active_ethernet(device, port);
	else if (state != STATE_DOWN)
		port->rate = values_rate(read_port_file(device, port, "rate").text);
	else if (infiniband)
		port->lid = values_lid(read_port_file(device, port, "lid").text);

	/* A port that went down since its state was read shows a rate that means nothing, often 1X SDR. */
	if (state == STATE_ACTIVE && infiniband && port->rate.lanes == 1 &&
	    values_state(read_port_file(device, port, "state").text) != STATE_ACTIVE)
		port->rate = (struct rate){ 0 };
}

/* Some drivers leave both states at "0: NOP" or "0: <unknown>". Such a port is judged only if it has worked. */
static bool is_blank(const struct device *device, const struct port *port, const char *state)
{
	const struct probing *probing = device->probing;

	if (!text_after(state, "0:") || !text_after(read_port_file(device, port, "phys_state").text, "0:"))
		return false;
	const struct port_memory *past = history_of_port(probing->request.history, probing->snapshot, port);

	return !past || !past->was_active;
}

/* A job start skips IPoIB on a working port that has never had an interface up. */
static bool wants_ipoib(const struct probing *probing, const struct port *port)
{
	const struct port_memory *past = history_of_port(probing->request.history, probing->snapshot, port);

	return probing->request.is_thorough || !past || !past->was_active || past->ipoib[0];
}

/* The state, the rate, the LID and each counter cost firmware commands. The link layer and GIDs do not. */
static void read_port(const struct device *device, struct port *port)
{
	port->layer = values_layer(read_port_file(device, port, "link_layer").text);
	struct attribute said = read_port_file(device, port, "state");
	enum state state = values_state(said.text);

	if (port->role == ROLE_JUDGED && is_blank(device, port, said.text))
		port->role = ROLE_NO_RAIL;
	if (port->role == ROLE_JUDGED && state != STATE_UNREAD)
		read_link(device, port, state);
	port->state = state;
	if (snapshot_is_live(port) && port->layer == LAYER_INFINIBAND) {
		for (int i = 0; i < COUNTER_COUNT; i++)
			port->counters[i] = read_counter(device, port, "counters", link_counters[i].file);
		if (wants_ipoib(device->probing, port))
			netdev_read_ipoib(device, port);
	}
	if (snapshot_is_live(port) && device->probing->request.is_thorough)
		read_retries(device, port);
	if (device->probing->request.reads_traffic)
		read_traffic(device, port);
}

void ports_read(const struct device *device)
{
	for_each_port_of(port, device->probing->snapshot, device->adapter)
		if (port->role != ROLE_IGNORED && port->role != ROLE_NVLINK && port->role != ROLE_NOT_GIVEN)
			read_port(device, port);
}
