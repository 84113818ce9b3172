#include "cli/fabric/fabric.h"

const char *fabric_change_name(enum change change)
{
	static const char *const names[] = {
		[CHANGE_MISSING_SWITCH] = "missing-switch",
		[CHANGE_MISSING_LINK] = "missing-link",
		[CHANGE_SWAPPED] = "swapped",
		[CHANGE_MOVED] = "moved",
		[CHANGE_STRANGER] = "stranger",
		[CHANGE_REPLACED_SWITCH] = "replaced-switch",
		[CHANGE_NEW_LINK] = "new-link",
	};

	return names[change];
}

bool fabric_tally_has_errors(const struct subnet_port *port)
{
	for (int counter = 0; counter < COUNTER_COUNT; counter++)
		if (port->counters[counter] > 0)
			return true;
	return false;
}

bool fabric_tally_rises(const struct sweep_verdict *verdict, const struct subnet_port *port,
			int64_t rises[COUNTER_COUNT])
{
	const struct subnet_port *before = subnet_counterpart(verdict->before, port);
	bool comparable = before && before->has_counters && port->has_counters, any = false;

	for (int counter = 0; counter < COUNTER_COUNT; counter++) {
		rises[counter] = comparable ? link_rise(before->counters[counter], port->counters[counter]) : 0;
		any |= rises[counter] > 0;
	}
	return any;
}

static void count_port(struct tally *tally, const struct subnet *subnet, const struct subnet_port *port)
{
	if (subnet->sm_lid && port->info.lid == subnet->sm_lid)
		tally->sm = port->node;
	else
		tally->standbys += port->info.is_sm;
	if (port->number == 0)
		return;
	tally->links += subnet_stands_for_link(port);
	tally->empty_ports += port->info.state == STATE_DOWN && port->node->info.kind == NODE_SWITCH;
	tally->active_ports += port->info.state == STATE_ACTIVE;
	tally->read_ports += port->has_counters;
	tally->ports_with_errors += fabric_tally_has_errors(port);
}

struct tally fabric_tally(const struct sweep_verdict *verdict)
{
	const struct subnet *subnet = verdict->subnet;
	struct tally tally = { .watched = verdict->before ? subnet->taken - verdict->before->taken : 0 };

	for (unsigned i = 0; i < subnet->node_count; i++) {
		tally.adapters += subnet->nodes[i].info.kind == NODE_ADAPTER;
		tally.switches += subnet->nodes[i].info.kind == NODE_SWITCH;
	}
	for (unsigned i = 0; i < subnet->port_count; i++)
		count_port(&tally, subnet, &subnet->ports[i]);
	for (size_t i = 0; i < verdict->fault_count; i++) {
		const struct fault *fault = &verdict->faults[i];

		tally.bad_links += fault->severity > SEVERITY_INFO && !fault->change;
		tally.changes += fault->severity > SEVERITY_INFO && fault->change;
	}
	return tally;
}
