/* Drains the hosts that a sweep finds at fault, each under its own config. */
#include "cli/fabric/sweep.h"

#include "drain/drainer.h"
#include "policy/link_wait.h"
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
		.remote.port = fault->port->node->info.kind == NODE_SWITCH ? fault->port->number : 0,
	};

	text_copy(finding.remote.name, sizeof(finding.remote.name), fault->port->node->name);
	text_copy(finding.message, sizeof(finding.message), fault->message);
	sweep_name_port(fault->peer, finding.subject);
	return finding;
}

/* As on a node, losses that two other hosts of the switch share are no flap. */
static const char *why_spared(const struct sweep_verdict *verdict, const struct fault *fault)
{
	if (!sweep_host(fault)[0])
		return "its description names no host";
	if (fault->why_not_drain)
		return fault->why_not_drain;
	if (fault->code == CODE_FLAP && sweep_count_sharers(verdict, fault) >= 2)
		return "other hosts on its switch share the losses";
	return NULL;
}

static void decide(const struct sweep *sweep, struct fault *fault, struct node_table *table)
{
	struct drain_test test = { CALLER_SWEEP,      sweep_host(fault), &sweep->check->config_file,
				   finding_of(fault), "a sweep",	 0 };
	const char *why_not = why_spared(&sweep->verdict, fault);
	struct error why;

	if (why_not) {
		test.node = test.node[0] ? test.node : fault->peer->node->name;
		drainer_log_spared(&test, why_not);
	} else if (drainer_apply_test(&test, table, &why) != OUTCOME_DRAINED) {
		why_not = why.text;
	}
	text_format(fault->action, sizeof(fault->action), "%s%s", why_not ? "not drained: " : "drained",
		    why_not ? why_not : "");
}

static bool any_may_be_coming_up(const struct sweep_verdict *verdict)
{
	for (const struct fault *fault = verdict->faults; fault < verdict->faults + verdict->fault_count; fault++)
		if (is_against_host(fault) && fault->code == CODE_INIT && !fault->why_not_drain)
			return true;
	return false;
}

int sweep_drain_hosts(struct sweep *sweep, struct error *error)
{
	struct sweep_verdict *verdict = &sweep->verdict;
	struct node_table table = { 0 };

	/* A port gets the time that a prolog would give it. */
	if (any_may_be_coming_up(verdict)) {
		clock_sleep(LINK_WAIT);
		if (sweep_run(sweep, error) < 0)
			return -1;
	}
	for (struct fault *fault = verdict->faults; fault < verdict->faults + verdict->fault_count; fault++)
		if (is_against_host(fault))
			decide(sweep, fault, &table);
	nodes_free(&table);
	return 0;
}
