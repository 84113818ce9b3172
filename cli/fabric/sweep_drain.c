/* Drains the hosts that a sweep finds at fault, each under its own config. */
#include "cli/fabric/fabric.h"

#include "drain/drainer.h"
#include "slurm/nodes.h"

static bool is_against_host(const struct fault *fault)
{
	return fault->severity == SEVERITY_FAIL && sweep_leads_to_adapter(fault);
}

static struct node_finding finding_of(const struct fault *fault)
{
	struct node_finding finding = {
		.code = fault->code,
		.severity = fault->severity,
		.endangers_fabric = sweep_endangers_fabric(fault),
		.remote.port = subnet_is_switch(fault->port->node) ? fault->port->number : 0,
	};

	text_copy(finding.remote.name, sizeof(finding.remote.name), fault->port->node->name);
	text_copy(finding.message, sizeof(finding.message), fault->message);
	text_copy(finding.subject, sizeof(finding.subject), sweep_port_name(fault->peer).text);
	return finding;
}

static const char *why_spared(const struct sweep_verdict *verdict, const struct fault *fault)
{
	if (!sweep_host(fault)[0])
		return "its description names no host";
	if (fault->why_not_drain)
		return fault->why_not_drain;
	if (fault->code == CODE_FLAP && sweep_flap_is_shared(verdict, fault))
		return "other hosts on its switch share the losses";
	return NULL;
}

static void decide(const struct sweep_verdict *verdict, const struct config_file *file, struct fault *fault,
		   struct node_table *table)
{
	struct drain_test test = { CALLER_SWEEP, sweep_host(fault), file, finding_of(fault), "a sweep", 0 };
	const char *why_not = why_spared(verdict, fault);
	struct error why;

	if (why_not) {
		test.node = test.node[0] ? test.node : fault->peer->node->name;
		drainer_log_spared(&test, why_not);
	} else if (drainer_apply_test(&test, NULL, table, &why) != OUTCOME_DRAINED) {
		why_not = why.text;
	}
	text_format(fault->action, sizeof(fault->action), "%s%s", why_not ? "not drained: " : "drained",
		    why_not ? why_not : "");
}

bool fabric_drain_is_early(const struct sweep_verdict *verdict)
{
	for_each_in(fault, verdict->faults, verdict->fault_count)
		if (is_against_host(fault) && fault->code == CODE_INIT && !fault->why_not_drain)
			return true;
	return false;
}

void fabric_drain(const struct sweep_verdict *verdict, const struct config_file *file)
{
	struct node_table table = { 0 };

	for_each_in(fault, verdict->faults, verdict->fault_count)
		if (is_against_host(fault))
			decide(verdict, file, fault, &table);
	nodes_free(&table);
}
