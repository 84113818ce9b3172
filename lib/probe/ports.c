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
	bool any_read = false, any_address = false, is_filled = false;

	for (unsigned index = 0; index < GIDS_ALWAYS_READ || is_filled || !any_address; index++) {
		errno = 0;
		struct attribute gid = sysfs_read(device, "ports/%u/gids/%u", port->number, index);
		uint64_t bit = index < MAX_GIDS ? UINT64_C(1) << index : 0;

		/* Old kernels refuse to read an empty entry. */
		if (gid.failed && errno != EINVAL) {
			if (any_read && errno == ENOENT) {
				port->gids.known = MAX_GIDS;
				port->lacks_ip = !any_address;
			}
			return;
		}
		any_read |= !gid.failed;
		is_filled = values_gid_is_filled(gid.text);
		any_address |= values_gid_is_address(gid.text);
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

static void read_retries(const struct device *device, struct port *port)
{
	static const char *const files[] = {
		"req_transport_retries_exceeded", /* mlx5 */
		"max_retry_exceeded",		  /* bnxt_re */
		"retry_exceeded_err",		  /* soft-RoCE */
	};

	for (size_t i = 0; i < ARRAY_SIZE(files) && !port->retries; i++)
		port->retries =
			values_counter(sysfs_read(device, "ports/%u/hw_counters/%s", port->number, files[i]).text) +
			1;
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

/*
 * The state, the rate, the LID and each counter cost firmware commands; the link
 * layer and GIDs come from memory.
 */
static void read_port(const struct reader *reader, struct port *port)
{
	const struct device *device = &reader->device;

	port->layer = values_layer(read_port_file(device, port, "link_layer").text);
	enum state state = values_state(read_port_file(device, port, "state").text);

	if (port->role == ROLE_JUDGED && state != STATE_UNREAD)
		read_link(reader, port, state);
	port->state = state;
	if (snapshot_is_live(port) && port->layer == LAYER_INFINIBAND)
		read_counters(device, port);
	if (snapshot_is_live(port) && reader->probing->request->reads_retries)
		read_retries(device, port);
}

void ports_read(const struct reader *reader)
{
	const struct device *device = &reader->device;

	for (struct port *port = device->ports; port < device->ports + device->adapter->port_count; port++)
		if (port->role != ROLE_IGNORED && port->role != ROLE_NVLINK)
			read_port(reader, port);
}
