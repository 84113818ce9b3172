/* What a host's config makes of a fault that a sweep has found on one of its ports. */
#include "cli/fabric/sweep_rules.h"

#include <stdlib.h>

#include "rules/judging.h"
#include "util/macros.h"

#define MOST_PORTS 64 /* of one host on one subnet */

/* The ports that this subnet shows of an adapter's host. */
static unsigned list_ports(const struct subnet_node *adapter, const struct subnet_port *ports[MOST_PORTS])
{
	const struct subnet_node *node = adapter;
	unsigned count = 0;

	do {
		for (unsigned number = 1; number <= node->info.port_count && count < MOST_PORTS; number++)
			if (node->ports[number].peer)
				ports[count++] = &node->ports[number];
		node = node->sibling;
	} while (node != adapter && count < MOST_PORTS);
	return count;
}

bool sweep_host_has_active_port(const struct subnet_node *adapter)
{
	const struct subnet_port *ports[MOST_PORTS];

	for (unsigned count = list_ports(adapter, ports); count > 0; count--)
		if (ports[count - 1]->info.state == STATE_ACTIVE)
			return true;
	return false;
}

/* A host as a sweep sees it, in the form in which it judges itself. */
struct host {
	struct snapshot snapshot;
	struct verdict verdict;
};

/* Whether Ports= is met by the host's other sound ports or, with `at_best`, would be if all were perfect. */
static bool meets(const struct config *config, const struct subnet_port *faulty, bool at_best)
{
	struct host *host = config->expectation_count > 0 ? calloc(1, sizeof(*host)) : NULL;
	const struct subnet_port *seen[MOST_PORTS];
	bool needed[MAX_PORTS] = { false }, met;

	if (!host)
		return config->expectation_count == 0;
	unsigned count = list_ports(faulty->node, seen);

	host->snapshot.port_count = count;
	for (unsigned i = 0; i < count; i++) {
		const struct port_info *info = &seen[i]->info;
		struct port *port = &host->snapshot.ports[i];

		sweep_name_port(seen[i], port->name);
		port->role = config_leaves_out(config, port->name) ? ROLE_IGNORED : ROLE_JUDGED;
		port->layer = LAYER_INFINIBAND;
		port->rate = at_best ? (struct rate){ 0 } : info->rate;
		port->state = at_best || (seen[i] != faulty && info->state == STATE_ACTIVE && info->rate.lanes > 1)
				      ? STATE_ACTIVE
				      : STATE_DOWN;
	}
	ports_lines_judge(&(struct judging){ &host->snapshot, NULL, config, &host->verdict }, needed, &met);
	free(host);
	return met;
}

/* Older start-up scripts describe adapters as "HOST HCA-1". */
static bool names_its_device(const struct subnet_node *adapter)
{
	return adapter->device[0] && !text_after(adapter->device, "HCA-");
}

void sweep_host_apply_config(struct fault *fault, const struct config *config)
{
	char name[NAME_SIZE];

	sweep_name_port(fault->peer, name);
	if (config_leaves_out(config, name))
		fault->severity = SEVERITY_OFF;
	else if (config->expectation_count > 0 && meets(config, fault->peer, false))
		fault->severity = MIN(fault->severity, SEVERITY_INFO);
	else if (!meets(config, fault->peer, true))
		fault->why_not_drain = "its Ports= are not all on this subnet";
	else if (config->ignore.count + config->exclude.count > 0 && !names_its_device(fault->peer->node))
		fault->why_not_drain = "its description has no device to hold against Ignore= and Exclude=";
}
