#include "pingpong/drain_rule.h"

#include <string.h>

#include "pingpong/evidence.h"
#include "policy/fabric_event.h"

/* With fewer like ports, a slow one and its partner would set the median themselves. */
#define PEERS_FOR_A_RATE 3

bool drain_rule_applies(const struct job_finding *finding)
{
	return finding->at_fault && finding->port && finding->severity == SEVERITY_FAIL &&
	       (finding->code == CODE_UNREACHABLE || finding->code == CODE_MTU || finding->code == CODE_SLOW);
}

/* Slurm's topology has one leaf switch for a node, where the fabric may have one for each rail. */
static bool same_switch(const struct job_port *port, const struct job_port *other)
{
	if (port->remote.name[0] && other->remote.name[0])
		return strcmp(port->remote.name, other->remote.name) == 0;
	return port->node->leaf[0] && port->rail == other->rail && roster_share_leaf(port, other);
}

/* Whether the node has such a finding: on the switch of `beside`, or anywhere if that is NULL. */
static bool fails(const struct findings *findings, const struct job_node *node, const struct job_port *beside)
{
	for (const struct job_finding *each = findings->items; each < findings->items + findings->count; each++)
		if (each->node == node && drain_rule_applies(each) && (!beside || same_switch(beside, each->port)))
			return true;
	return false;
}

static bool is_on_switch(const struct job_node *node, const struct job_port *beside)
{
	for (unsigned i = 0; i < node->port_count; i++)
		if (same_switch(beside, &node->ports[i]))
			return true;
	return false;
}

const char *drain_rule_shared(const struct roster *roster, const struct findings *findings,
			      const struct job_finding *finding, unsigned max_drained)
{
	const struct job_port *beside = same_switch(finding->port, finding->port) ? finding->port : NULL;
	unsigned hosts = 0, failing = 0;

	if (finding->code == CODE_SLOW && evidence_only_from_afar(finding->port))
		return "no sound node on its switch was tested with it";
	for (const struct job_node *node = roster->nodes; node < roster->nodes + roster->node_count; node++)
		if (!beside || is_on_switch(node, beside)) {
			hosts += beside != NULL;
			failing += fails(findings, node, beside);
		}
	if (failing < fabric_event_quorum(hosts, max_drained))
		return NULL;
	return beside ? "most hosts on its switch share the fault"
		      : "more nodes share the fault than MaxDrained allows";
}

/* A reason goes "ib:CODE PORT ...". */
static const struct job_port *find_named_port(const struct job_node *node, const struct reason *reason)
{
	const char *subject = strchr(reason->text, ' ');

	for (unsigned i = 0; subject && i < node->port_count; i++) {
		const char *rest = text_after(subject + 1, node->ports[i].name);

		if (rest && *rest == ' ')
			return &node->ports[i];
	}
	return NULL;
}

const struct job_port *drain_rule_lifts(const struct roster *roster, const struct findings *findings,
					const struct job_node *node, const struct reason *reason)
{
	const struct job_port *port = find_named_port(node, reason);

	if (reason->resume != RESUME_BY_PINGPONG || !port || !evidence_is_sound(roster, port) ||
	    port->standing.doubt != DOUBT_NONE)
		return NULL;
	for (const struct job_finding *each = findings->items; each < findings->items + findings->count; each++)
		if (each->node == node && each->severity >= SEVERITY_UNKNOWN)
			return NULL;
	for (unsigned i = 0; i < node->port_count; i++)
		if (node->ports[i].standing.doubt != DOUBT_NONE && evidence_ever_failed(&node->ports[i]))
			return NULL;
	if (reason->code == CODE_SLOW)
		return evidence_rate(port) > 0 && port->standing.peers >= PEERS_FOR_A_RATE ? port : NULL;
	if (reason->code == CODE_MTU)
		return port->standing.best_mtu == port->mtu ? port : NULL;
	return reason->code == CODE_UNREACHABLE ? port : NULL;
}
