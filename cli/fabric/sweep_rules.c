#include "cli/fabric/sweep_rules.h"

#include "cli/common/allocated.h"
#include "model/shared_loss.h"
#include "rules/judging.h"
#include "rules/rules.h"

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

static bool host_has_active_port(const struct subnet_node *adapter)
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
	struct host *host = allocated(calloc(1, sizeof(*host)));
	const struct subnet_port *seen[MOST_PORTS];
	bool needed[MAX_PORTS] = { false }, met;
	unsigned count = list_ports(faulty->node, seen);

	host->snapshot.port_count = count;
	for (unsigned i = 0; i < count; i++) {
		const struct port_info *info = &seen[i]->info;
		struct port *port = &host->snapshot.ports[i];

		text_copy(port->name, sizeof(port->name), sweep_port_name(seen[i]).text);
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

/*
 * Applies Ignore=, Exclude= and Ports= as the host itself would. Where the sweep sees too little of the host to
 * know what it would say, the fault stands, but drains nothing.
 */
static void apply_host_config(struct fault *fault, const struct config *config)
{
	if (config_leaves_out(config, sweep_port_name(fault->peer).text))
		fault->severity = SEVERITY_OFF;
	else if (config->expectation_count > 0 && meets(config, fault->peer, false))
		fault->severity = MIN(fault->severity, SEVERITY_INFO);
	else if (config->expectation_count > 0 && !meets(config, fault->peer, true))
		fault->why_not_drain = "its Ports= are not all on this subnet";
	else if (config->ignore.count + config->exclude.count > 0 && !names_its_device(fault->peer->node))
		fault->why_not_drain = "its description has no device to hold against Ignore= and Exclude=";
}

struct judged_link {
	const struct sweep_verdict *verdict;
	const struct config *config;
	struct fault *fault;
};

/* The rules run in the order of their codes, so of two equal findings the first stands. */
static void consider(struct judged_link *link, enum code code, struct ruling ruling)
{
	struct fault *fault = link->fault;
	enum severity severity =
		rules_severity(link->config, code, ruling.severity, ruling.severity == SEVERITY_INFO);

	if (severity <= fault->severity)
		return;
	fault->code = code;
	fault->severity = severity;
	text_copy(fault->message, sizeof(fault->message), ruling.message);
}

bool sweep_leads_to_adapter(const struct fault *fault)
{
	return fault->peer && fault->peer->node->info.kind == NODE_ADAPTER;
}

static void judge_rate(struct judged_link *link)
{
	const struct fault *fault = link->fault;
	unsigned agreed = fault->peer ? decode_widest(fault->port->info.widths & fault->peer->info.widths) : 0;
	struct ruling width = link_judge_width(fault->rate, agreed, FAMILY_VERBS);

	if (width.severity != SEVERITY_OFF)
		consider(link, CODE_NARROW, width);
	else if (sweep_leads_to_adapter(fault))
		consider(link, CODE_SLOW, link_judge_speed(fault->rate, fault->peer->node->info.model));
}

static int64_t count_losses(const struct sweep_verdict *verdict, const struct subnet_port *port)
{
	return MAX(subnet_rise(verdict->before, port, COUNTER_LINK_DOWNED),
		   subnet_rise(verdict->before, port->peer, COUNTER_LINK_DOWNED));
}

static void judge_counters(struct judged_link *link)
{
	const struct sweep_verdict *verdict = link->verdict;
	const struct fault *fault = link->fault;
	const struct subnet_port *ends[] = { fault->peer, fault->port };
	struct rise rise = { .span = verdict->before ? verdict->subnet->taken - verdict->before->taken : 0,
			     .mbps = fault->rate.mbps,
			     .speed = fault->rate.speed,
			     .limits = &fault->limits };
	struct ruling worst = SOUND;
	int64_t losses = count_losses(verdict, fault->port);
	bool unbroken = true;

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		if (!ends[i] || !ends[i]->has_counters)
			continue;
		const struct subnet_port *before = subnet_counterpart(verdict->before, ends[i]);

		rise.at_switch = ends[i] == fault->port && subnet_is_switch(ends[i]->node);
		consider(link, CODE_ERRORS, thresholds_judge_ceilings(ends[i]->counters, rise.at_switch));
		if (!before || !before->has_counters)
			continue;
		unbroken &= thresholds_is_unbroken(before->counters, ends[i]->counters);
		thresholds_weigh(rise, before->counters, ends[i]->counters, &worst);
	}
	consider(link, CODE_FLAP, thresholds_judge_flap(&fault->limits, losses, rise.span));
	consider(link, CODE_ERRORS, unbroken ? worst : SOUND);
}

static void judge_silence(struct judged_link *link)
{
	const struct fault *fault = link->fault;

	if (fault->port->leads_to_twin)
		consider(link, CODE_UNREADABLE,
			 link_ruling(SEVERITY_UNKNOWN,
				     "leads to a node with another's GUID, expected one of its own"));
	else if (!fault->peer || !fault->peer->info.state || !fault->port->info.state)
		consider(link, CODE_UNREADABLE,
			 link_ruling(SEVERITY_UNKNOWN, "has an end that does not answer, expected an answer"));
}

static void judge_up(struct judged_link *link)
{
	struct fault *fault = link->fault;
	const struct port_info *one = &fault->port->info, *other = fault->peer ? &fault->peer->info : one;

	/* The ends were read one after the other, and the link is no further than the one that lags. */
	const struct port_info *lagging = !one->state || (other->state && other->state < one->state) ? other : one;

	fault->state = lagging->state;
	fault->rate = lagging->rate;
	if (fault->state == STATE_ACTIVE) {
		judge_rate(link);
		judge_counters(link);
	} else {
		bool has_another = sweep_leads_to_adapter(fault) && host_has_active_port(fault->peer->node);

		if (fault->state != STATE_DOWN)
			consider(link, CODE_INIT, link_judge_init(fault->state, has_another));
		if (link->verdict->subnet->sm != TEST_PASSED)
			fault->why_not_drain = "it is the subnet manager that is missing";
	}
	judge_silence(link);
}

/* A switch port without a link looks the same whether it is empty or its cable has died, unless it was seen up. */
static void judge_down(struct judged_link *link)
{
	struct fault *fault = link->fault;
	const struct subnet_port *before = subnet_counterpart(link->verdict->before, fault->port);

	if (!before || before->info.state != STATE_ACTIVE)
		return;
	if (before->peer && !subnet_stands_for_link(before) &&
	    subnet_counterpart(link->verdict->subnet, before->peer))
		return;
	fault->peer = before->peer;
	fault->state = STATE_DOWN;
	fault->why_not_drain = "it may be rebooting";
	consider(link, CODE_DOWN,
		 link_ruling(code_table[CODE_DOWN].severity, "is DOWN, expected ACTIVE as when the watch began"));
}

/* A port of a switch that answered for others. There may be anything behind it. */
static bool is_missed(const struct subnet_port *port)
{
	return !port->peer && !port->info.state && port->node->ports[0].info.state;
}

bool sweep_judge_link(const struct sweep_verdict *verdict, const struct subnet_port *port,
		      const struct config *config, struct fault *fault)
{
	struct judged_link link = { .verdict = verdict, .config = config, .fault = fault };

	*fault = (struct fault){ .port = port, .peer = port->peer, .limits = config->limits };
	if (subnet_stands_for_link(port) || is_missed(port))
		judge_up(&link);
	else if (port->number > 0 && !port->peer && port->info.state == STATE_DOWN)
		judge_down(&link);
	if (fault->severity != SEVERITY_OFF && sweep_host(fault)[0])
		apply_host_config(fault, config);
	return fault->severity != SEVERITY_OFF;
}

static const char *host_on(const struct subnet_port *port)
{
	return port->peer->node->host[0] ? port->peer->node->host : port->peer->node->name;
}

bool sweep_flap_is_shared(const struct sweep_verdict *verdict, const struct fault *fault)
{
	const struct subnet_node *leaf = fault->port->node;
	/* A watch cannot date losses, so all links get the same period, from 0 to 1. */
	struct link_event losses = { .count = count_losses(verdict, fault->port), .before = 1 };
	struct link_losses link = { .host = host_on(fault->port) };

	shared_loss_add(&link, &losses, losses.count);
	for (unsigned number = 1; subnet_is_switch(leaf) && number <= leaf->info.port_count; number++) {
		const struct subnet_port *port = &leaf->ports[number];
		struct link_event others = { .count = count_losses(verdict, port), .before = 1 };

		if (port->peer && port->peer->node->info.kind == NODE_ADAPTER)
			shared_loss_compare(&link, host_on(port), others.port, &others, 1);
	}
	return thresholds_judge_flap(&fault->limits, losses.count - shared_loss_finish(&link),
				     verdict->subnet->taken - verdict->before->taken)
		       .severity == SEVERITY_OFF;
}

const char *sweep_host(const struct fault *fault)
{
	return fault->peer ? fault->peer->node->host : "";
}

struct end_name sweep_port_name(const struct subnet_port *port)
{
	struct end_name name;

	text_format(name.text, NAME_SIZE, "%s:%u", port->node->device[0] ? port->node->device : "port",
		    port->number);
	return name;
}

bool sweep_endangers_fabric(const struct fault *fault)
{
	return fault->code == CODE_NARROW && link_endangers_fabric(fault->rate);
}

static int compare_faults(const void *one, const void *other)
{
	const struct fault *a = one, *b = other;
	int by_switch = strverscmp(a->port->node->name, b->port->node->name);

	if (a->severity != b->severity)
		return (int)b->severity - (int)a->severity;
	if (a->code != b->code)
		return (int)a->code - (int)b->code;
	if (sweep_endangers_fabric(a) != sweep_endangers_fabric(b))
		return sweep_endangers_fabric(a) ? -1 : 1;
	if (a->change != b->change)
		return (int)a->change - (int)b->change;
	return by_switch ? by_switch : COMPARE(a->port, b->port);
}

void sweep_conclude(struct sweep_verdict *verdict, const struct config *config)
{
	const struct subnet *subnet = verdict->subnet;

	verdict->sm = link_judge_sm(subnet->sm, subnet->sm_lid);
	verdict->sm.severity = rules_severity(config, CODE_NO_SM, verdict->sm.severity, false);
	qsort(verdict->faults, verdict->fault_count, sizeof(struct fault), compare_faults);
	verdict->severity =
		MAX(verdict->sm.severity, verdict->fault_count ? verdict->faults[0].severity : SEVERITY_INFO);
}
