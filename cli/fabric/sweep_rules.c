#include "cli/fabric/sweep_rules.h"

#include <stdlib.h>
#include <string.h>

#include "rules/ib_link.h"
#include "rules/rules.h"
#include "rules/thresholds.h"
#include "util/macros.h"

struct judged_link {
	const struct sweep_verdict *verdict;
	const struct config *config;
	struct fault *fault;
	char message[MESSAGE_SIZE]; /* where each rule writes */
};

/* The rules run in the order of their codes, so of two equal findings the first stands. */
static void consider(struct judged_link *link, enum code code, enum severity severity)
{
	struct fault *fault = link->fault;

	severity = rules_severity(link->config, code, severity, severity == SEVERITY_INFO);
	if (severity <= fault->severity)
		return;
	fault->code = code;
	fault->severity = severity;
	text_copy(fault->message, sizeof(fault->message), link->message);
}

bool sweep_leads_to_adapter(const struct fault *fault)
{
	return fault->peer && fault->peer->node->info.kind == NODE_ADAPTER;
}

static void judge_rate(struct judged_link *link)
{
	const struct fault *fault = link->fault;
	unsigned agreed =
		fault->peer ? decode_enabled_lanes(fault->port->info.widths, fault->peer->info.widths) : 0;
	enum severity width = ib_link_judge_width(fault->rate, agreed, FAMILY_VERBS, link->message);

	if (width != SEVERITY_OFF)
		consider(link, CODE_NARROW, width);
	else if (sweep_leads_to_adapter(fault))
		consider(link, CODE_SLOW,
			 ib_link_judge_speed(fault->rate, fault->peer->node->info.model, link->message));
}

static int64_t count_losses(const struct sweep_verdict *verdict, const struct subnet_port *port)
{
	const struct subnet_port *ends[] = { port->peer, port };
	int64_t losses = 0;

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		const struct subnet_port *before =
			ends[i] && ends[i]->has_counters ? subnet_counterpart(verdict->before, ends[i]) : NULL;

		if (before && before->has_counters)
			losses = MAX(losses, link_rise(before->counters[COUNTER_LINK_DOWNED],
						       ends[i]->counters[COUNTER_LINK_DOWNED]));
	}
	return losses;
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
	struct excess worst = { SEVERITY_OFF, "" };
	bool unbroken = true;

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		if (!ends[i] || !ends[i]->has_counters)
			continue;
		const struct subnet_port *before = subnet_counterpart(verdict->before, ends[i]);

		rise.at_switch = ends[i] == fault->port && ends[i]->node->info.kind == NODE_SWITCH;
		consider(link, CODE_ERRORS,
			 thresholds_judge_ceilings(ends[i]->counters, rise.at_switch, link->message));
		if (!before || !before->has_counters)
			continue;
		unbroken &= thresholds_is_unbroken(before->counters, ends[i]->counters);
		thresholds_weigh(rise, before->counters, ends[i]->counters, &worst);
	}
	consider(link, CODE_FLAP,
		 thresholds_judge_flap(&fault->limits, count_losses(verdict, fault->port), rise.span,
				       link->message));
	text_copy(link->message, sizeof(link->message), worst.message);
	consider(link, CODE_ERRORS, unbroken ? worst.severity : SEVERITY_OFF);
}

static void judge_silence(struct judged_link *link)
{
	const struct fault *fault = link->fault;

	if (fault->port->leads_to_twin)
		text_copy(link->message, MESSAGE_SIZE,
			  "leads to a node with another's GUID, expected one of its own");
	else if (!fault->peer || !fault->peer->info.state || !fault->port->info.state)
		text_copy(link->message, MESSAGE_SIZE, "has an end that does not answer, expected an answer");
	else
		return;
	consider(link, CODE_UNREADABLE, SEVERITY_UNKNOWN);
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
		bool has_another = sweep_leads_to_adapter(fault) && sweep_host_has_active_port(fault->peer->node);

		consider(link, CODE_INIT, ib_link_judge_init(fault->state, has_another, link->message));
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
	text_copy(link->message, sizeof(link->message), "is DOWN, expected ACTIVE as when the watch began");
	consider(link, CODE_DOWN, code_table[CODE_DOWN].severity);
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
		sweep_host_apply_config(fault, config);
	return fault->severity != SEVERITY_OFF;
}

unsigned sweep_count_sharers(const struct sweep_verdict *verdict, const struct fault *fault)
{
	const struct subnet_node *leaf = fault->port->node;
	int64_t losses = count_losses(verdict, fault->port), span = verdict->subnet->taken - verdict->before->taken;
	char ignored[MESSAGE_SIZE];
	unsigned sharers = 0;

	for (unsigned number = 1; subnet_is_switch(leaf) && number <= leaf->info.port_count; number++) {
		const struct subnet_port *port = &leaf->ports[number];

		if (port != fault->port && port->peer && port->peer->node->info.kind == NODE_ADAPTER)
			sharers += thresholds_judge_flap(&fault->limits, losses - count_losses(verdict, port), span,
							 ignored) == SEVERITY_OFF;
	}
	return sharers;
}

const char *sweep_host(const struct fault *fault)
{
	return fault->peer ? fault->peer->node->host : "";
}

void sweep_name_port(const struct subnet_port *port, char name[NAME_SIZE])
{
	text_format(name, NAME_SIZE, "%s:%u", port->node->device[0] ? port->node->device : "port", port->number);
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
	return by_switch ? by_switch : (a->port > b->port) - (a->port < b->port);
}

void sweep_conclude(struct sweep_verdict *verdict, const struct config *config)
{
	const struct subnet *subnet = verdict->subnet;
	enum severity sm = ib_link_judge_sm(subnet->sm, subnet->sm_lid, verdict->sm_message);

	verdict->sm_severity = rules_severity(config, CODE_NO_SM, sm, false);
	verdict->severity = MAX(verdict->sm_severity, SEVERITY_INFO);
	if (verdict->fault_count == 0)
		return;
	qsort(verdict->faults, verdict->fault_count, sizeof(struct fault), compare_faults);
	verdict->severity = MAX(verdict->severity, verdict->faults[0].severity);
}
