#include "rules/triage.h"

#include <stdlib.h>
#include <string.h>

#include "rules/hosts.h"
#include "rules/soundness.h"
#include "rules/tolerance.h"
#include "util/macros.h"

struct hearing {
	const struct triage *triage;
	const struct config *config;
	struct fault *fault;
	char message[MESSAGE_SIZE]; /* where each rule writes */
};

static enum severity moved(const struct config *config, enum code code, enum severity severity)
{
	bool fixed = severity == SEVERITY_NOTE && config->codes[code].to != SEVERITY_OFF;

	if (!config->codes[code].moved || severity == SEVERITY_OFF || severity == SEVERITY_UNKNOWN || fixed)
		return severity;
	return config->codes[code].to;
}

/* The rules are heard in the order of their codes, so of equals the first stands. */
static void consider(struct hearing *hearing, enum code code, enum severity severity)
{
	struct fault *fault = hearing->fault;

	severity = moved(hearing->config, code, severity);
	if (severity <= fault->severity)
		return;
	fault->code = code;
	fault->severity = severity;
	text_copy(fault->message, sizeof(fault->message), hearing->message);
}

bool triage_leads_to_adapter(const struct fault *fault)
{
	return fault->peer && fault->peer->node->info.kind == NODE_ADAPTER;
}

static void judge_rate(struct hearing *hearing)
{
	const struct fault *fault = hearing->fault;
	unsigned agreed = fault->peer ? decode_agreed_lanes(fault->port->info.widths, fault->peer->info.widths) : 0;
	enum severity width = soundness_judge_width(fault->rate, agreed, FAMILY_VERBS, hearing->message);

	if (width != SEVERITY_OFF)
		consider(hearing, CODE_NARROW, width);
	else if (triage_leads_to_adapter(fault))
		consider(hearing, CODE_SLOW,
			 soundness_judge_speed(fault->rate, fault->peer->node->info.model, hearing->message));
}

static void judge_counters(struct hearing *hearing)
{
	const struct triage *triage = hearing->triage;
	const struct fault *fault = hearing->fault;
	const struct subnet_port *ends[] = { fault->peer, fault->port };
	struct rise rise = { .span = triage->before ? triage->subnet->taken - triage->before->taken : 0,
			     .mbps = fault->rate.mbps };
	struct excess worst = { SEVERITY_OFF, "" };
	int64_t losses = 0;
	bool unbroken = true;

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		if (!ends[i] || !ends[i]->has_counters)
			continue;
		const struct subnet_port *before = subnet_counterpart(triage->before, ends[i]);

		rise.at_switch = ends[i] == fault->port && ends[i]->node->info.kind == NODE_SWITCH;
		consider(hearing, CODE_ERRORS,
			 tolerance_judge_ceilings(ends[i]->counters, rise.at_switch, hearing->message));
		if (!before || !before->has_counters)
			continue;
		int64_t lost =
			link_rise(before->counters[COUNTER_LINK_DOWNED], ends[i]->counters[COUNTER_LINK_DOWNED]);
		losses = MAX(losses, lost);
		unbroken &= tolerance_is_unbroken(before->counters, ends[i]->counters);
		tolerance_weigh(rise, before->counters, ends[i]->counters, &worst);
	}
	consider(hearing, CODE_FLAP, tolerance_judge_losses(losses, rise.span, hearing->message));
	text_copy(hearing->message, sizeof(hearing->message), worst.message);
	consider(hearing, CODE_ERRORS, unbroken ? worst.severity : SEVERITY_OFF);
}

static void judge_silence(struct hearing *hearing)
{
	const struct fault *fault = hearing->fault;

	if (fault->port->leads_to_twin)
		text_copy(hearing->message, MESSAGE_SIZE,
			  "leads to a node with another's GUID, expected one of its own");
	else if (!fault->peer || !fault->peer->info.state || !fault->port->info.state)
		text_copy(hearing->message, MESSAGE_SIZE, "has an end that does not answer, expected an answer");
	else
		return;
	consider(hearing, CODE_UNREADABLE, SEVERITY_UNKNOWN);
}

static void judge_up(struct hearing *hearing)
{
	struct fault *fault = hearing->fault;
	const struct port_info *one = &fault->port->info, *other = fault->peer ? &fault->peer->info : one;

	/* The ends were read one after the other, and the link is no further than the one that lags. */
	const struct port_info *lagging = !one->state || (other->state && other->state < one->state) ? other : one;

	fault->state = lagging->state;
	fault->rate = lagging->rate;
	if (fault->state == STATE_ACTIVE) {
		judge_rate(hearing);
		judge_counters(hearing);
	} else {
		bool has_another = triage_leads_to_adapter(fault) && hosts_has_active_port(fault->peer->node);

		consider(hearing, CODE_INIT, soundness_judge_init(fault->state, has_another, hearing->message));
		if (hearing->triage->subnet->manager != TRIAL_PASSED)
			fault->excuse = "it is the subnet manager that is missing";
	}
	judge_silence(hearing);
}

/* A switch port without a link looks the same whether it is empty or its cable has died, unless it was seen up. */
static void judge_down(struct hearing *hearing)
{
	struct fault *fault = hearing->fault;
	const struct subnet_port *before = subnet_counterpart(hearing->triage->before, fault->port);

	if (!before || before->info.state != STATE_ACTIVE)
		return;
	if (before->peer && !subnet_stands_for_link(before) &&
	    subnet_counterpart(hearing->triage->subnet, before->peer))
		return;
	fault->peer = before->peer;
	fault->state = STATE_DOWN;
	fault->excuse = "it may be rebooting";
	text_copy(hearing->message, sizeof(hearing->message), "is DOWN, expected ACTIVE as when the watch began");
	consider(hearing, CODE_DOWN, code_table[CODE_DOWN].severity);
}

/* A port of a switch that answered for others. There may be anything behind it. */
static bool is_missed(const struct subnet_port *port)
{
	return !port->peer && !port->info.state && port->node->ports[0].info.state;
}

bool triage_judge_link(const struct triage *triage, const struct subnet_port *port, const struct config *config,
		       struct fault *fault)
{
	struct hearing hearing = { .triage = triage, .config = config, .fault = fault };

	*fault = (struct fault){ .port = port, .peer = port->peer };
	if (subnet_stands_for_link(port) || is_missed(port))
		judge_up(&hearing);
	else if (port->number > 0 && !port->peer && port->info.state == STATE_DOWN)
		judge_down(&hearing);
	if (fault->severity != SEVERITY_OFF && triage_host(fault)[0])
		hosts_apply_config(fault, config);
	return fault->severity != SEVERITY_OFF;
}

const char *triage_host(const struct fault *fault)
{
	return fault->peer ? fault->peer->node->host : "";
}

void triage_name_port(const struct subnet_port *port, char name[NAME_SIZE])
{
	text_format(name, NAME_SIZE, "%s:%u", port->node->device[0] ? port->node->device : "port", port->number);
}

bool triage_endangers_fabric(const struct fault *fault)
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
	if (triage_endangers_fabric(a) != triage_endangers_fabric(b))
		return triage_endangers_fabric(a) ? -1 : 1;
	return by_switch ? by_switch : (a->port > b->port) - (a->port < b->port);
}

void triage_conclude(struct triage *triage, const struct config *config)
{
	const struct subnet *subnet = triage->subnet;

	triage->manager_severity =
		moved(config, CODE_NO_SM,
		      soundness_judge_manager(subnet->manager, subnet->manager_lid, triage->manager_message));
	triage->severity = MAX(triage->manager_severity, SEVERITY_NOTE);
	if (triage->fault_count == 0)
		return;
	qsort(triage->faults, triage->fault_count, sizeof(struct fault), compare_faults);
	triage->severity = MAX(triage->severity, triage->faults[0].severity);
}
