#include "probe/readers.h"

#include <errno.h>

#include "probe/values.h"

static struct attribute read_port_file(const struct device *device, const struct port *port, const char *name)
{
	return sysfs_read(device, "ports/%u/%s", port->number, name);
}

/* The table has holes where addresses were removed, so only its end proves that there is none. */
static bool lacks_ip(const struct device *device, const struct port *port)
{
	bool any_read = false;

	for (unsigned index = 0;; index++) {
		errno = 0;
		struct attribute gid = sysfs_read(device, "ports/%u/gids/%u", port->number, index);

		if (values_gid_is_address(gid.text))
			return false;
		if (gid.failed && errno != EINVAL)
			return any_read && errno == ENOENT;
		any_read |= !gid.failed;
	}
}

static void read_counters(const struct device *device, struct port *port)
{
	for (int counter = 0; counter < COUNTER_COUNT; counter++)
		port->counters[counter] = values_counter(
			sysfs_read(device, "ports/%u/counters/%s", port->number, link_counters[counter].file).text);
}

/*
 * The state, the rate, the LID and each counter cost firmware commands; the link
 * layer and GIDs come from memory.
 */
static void read_port(const struct device *device, struct port *port)
{
	port->layer = values_layer(read_port_file(device, port, "link_layer").text);
	enum state state = values_state(read_port_file(device, port, "state").text);

	if (port->role == ROLE_JUDGED && state != STATE_UNREAD) {
		if (state != STATE_ACTIVE)
			port->phys_state = values_phys_state(read_port_file(device, port, "phys_state").text);
		if (state != STATE_DOWN)
			port->rate = values_rate(read_port_file(device, port, "rate").text);
		else if (port->layer == LAYER_INFINIBAND)
			port->lid = values_lid(read_port_file(device, port, "lid").text);
	}

	/* A port that went down since its state was read shows a rate that means nothing, often 1X SDR. */
	if (state == STATE_ACTIVE && port->layer == LAYER_INFINIBAND && port->rate.lanes == 1 &&
	    values_state(read_port_file(device, port, "state").text) != STATE_ACTIVE)
		port->rate = (struct rate){ 0 };
	port->state = state;

	if (snapshot_is_live(port) && port->layer == LAYER_ETHERNET)
		port->lacks_ip = lacks_ip(device, port);
	if (snapshot_is_live(port) && port->layer == LAYER_INFINIBAND)
		read_counters(device, port);
}

void ports_read(const struct device *device)
{
	for (struct port *port = device->ports; port < device->ports + device->adapter->port_count; port++)
		if (port->role == ROLE_JUDGED || port->role == ROLE_EXCLUDED)
			read_port(device, port);
}
