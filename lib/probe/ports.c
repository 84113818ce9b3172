#include "probe/readers.h"

#include <errno.h>

#include "probe/values.h"
#include "util/macros.h"

/* The GID indexes that jobs pin are low, as the kernel gives an address the first free entry. */
#define GIDS_ALWAYS_READ 16

static struct attribute read_port_file(const struct device *device, const struct port *port, const char *name)
{
	return sysfs_read(device, "ports/%u/%s", port->number, name);
}

/* The table has holes where addresses were removed, so only its end proves that there is none. */
static void read_gids(const struct device *device, struct port *port)
{
	bool any_read = false, any_address = false, any_lease = false, is_filled = false;

	for (unsigned index = 0; index < GIDS_ALWAYS_READ || is_filled || !any_lease; index++) {
		errno = 0;
		struct attribute gid = sysfs_read(device, "ports/%u/gids/%u", port->number, index);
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
		any_lease |= values_gid_is_address(gid.text) && !values_gid_is_self_assigned(gid.text);
		port->gids.filled |= is_filled ? bit : 0;
		port->gids.addressed |= values_gid_is_address(gid.text) ? bit : 0;
		port->gids.known = any_read ? MIN(index + 1, MAX_GIDS) : 0;
	}
}

static void read_counters(const struct device *device, struct port *port)
{
	for (int counter = 0; counter < COUNTER_COUNT; counter++)
		port->counters[counter] = values_counter(
			sysfs_read(device, "ports/%u/counters/%s", port->number, link_counters[counter].file).text);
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
	{ RETRY_TIMEOUTS, "local_ack_timeout_err" },	       /* mlx5 */
	{ RETRY_TIMEOUTS, "to_retransmits" },		       /* bnxt_re */
	{ RETRY_RETRANSMITS, "roce_adp_retrans" },	       /* mlx5 */
	{ RETRY_RETRANSMITS, "seq_err_naks_rcvd" },	       /* bnxt_re */
};

/* On InfiniBand, timeouts only stand in for the count of exhausted retries. */
static void read_retries(const struct device *device, struct port *port)
{
	for (size_t i = 0; i < ARRAY_SIZE(retry_files); i++) {
		enum retry_counter counter = retry_files[i].counter;
		bool is_wanted = port->layer == LAYER_ETHERNET ||
				 (counter != RETRY_RETRANSMITS && !port->retries[RETRY_EXHAUSTED]);

		if (is_wanted && !port->retries[counter])
			port->retries[counter] = 1 + values_counter(sysfs_read(device, "ports/%u/hw_counters/%s",
									       port->number, retry_files[i].file)
									    .text);
	}
}

static struct rate read_rate(const struct device *device, const struct port *port)
{
	return values_rate(read_port_file(device, port, "rate").text);
}

/* The RDMA device's own rate is invented where the kernel does not know the link's mode, and for a bond. */
static void read_active_ethernet(const struct reader *reader, struct port *port)
{
	/* An iWARP port's one GID is its MAC address. */
	if (!reader->entry->is_iwarp)
		read_gids(&reader->device, port);
	netdev_find(reader, port);
	netdev_read_link(reader, port);
	if (port->rate.mbps && !reader->probing->request->reads_details)
		return;
	struct rate own = read_rate(&reader->device, port);
	if (!port->rate.mbps || port->rate.mbps == own.mbps)
		port->rate = own;
}

static void read_link(const struct reader *reader, struct port *port, enum state state)
{
	const struct device *device = &reader->device;
	bool infiniband = port->layer == LAYER_INFINIBAND;

	if (state != STATE_ACTIVE)
		port->phys_state = values_phys_state(read_port_file(device, port, "phys_state").text);
	if (state == STATE_ACTIVE && port->layer == LAYER_ETHERNET)
		read_active_ethernet(reader, port);
	else if (state != STATE_DOWN)
		port->rate = read_rate(device, port);
	else if (infiniband)
		port->lid = values_lid(read_port_file(device, port, "lid").text);

	/* A port that went down since its state was read shows a rate that means nothing, often 1X SDR. */
	if (state == STATE_ACTIVE && infiniband && port->rate.lanes == 1 &&
	    values_state(read_port_file(device, port, "state").text) != STATE_ACTIVE)
		port->rate = (struct rate){ 0 };
}

/* Some drivers fill in no attribute at all. A port that has worked is not let off so. */
static bool is_blank(const struct reader *reader, const struct port *port, const char *state)
{
	const struct probing *probing = reader->probing;

	if (!values_is_blank(state) || !values_is_blank(read_port_file(&reader->device, port, "phys_state").text))
		return false;
	const struct port_memory *past = history_of_port(probing->request->history, probing->snapshot, port);

	return !past || !past->was_active;
}

/* A job's start does not look again where it has never been up. */
static bool wants_ipoib(const struct probing *probing, const struct port *port)
{
	const struct port_memory *past = history_of_port(probing->request->history, probing->snapshot, port);

	return probing->request->is_thorough || !past || !past->was_active || past->ipoib[0];
}

/*
 * The state, the rate, the LID and each counter cost firmware commands; the link
 * layer and GIDs come from memory.
 */
static void read_port(const struct reader *reader, struct port *port)
{
	const struct device *device = &reader->device;

	port->layer = values_layer(read_port_file(device, port, "link_layer").text);
	struct attribute said = read_port_file(device, port, "state");
	enum state state = values_state(said.text);

	if (port->role == ROLE_JUDGED && is_blank(reader, port, said.text))
		port->role = ROLE_NO_RAIL;
	if (port->role == ROLE_JUDGED && state != STATE_UNREAD)
		read_link(reader, port, state);
	port->state = state;
	if (snapshot_is_live(port) && port->layer == LAYER_INFINIBAND) {
		read_counters(device, port);
		if (wants_ipoib(reader->probing, port))
			netdev_read_ipoib(reader, port);
	}
	if (snapshot_is_live(port) && reader->probing->request->is_thorough)
		read_retries(device, port);
}

void ports_read(const struct reader *reader)
{
	const struct device *device = &reader->device;

	for (struct port *port = device->ports; port < device->ports + device->adapter->port_count; port++)
		if (port->role != ROLE_IGNORED && port->role != ROLE_NVLINK)
			read_port(reader, port);
}
