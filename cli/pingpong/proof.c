#include "cli/pingpong/proof.h"

#include <string.h>

#include "cli/pingpong/evidence.h"
#include "util/array.h"
#include "util/macros.h"

/* With fewer like ports, a slow one and its partner would set the median themselves. */
#define PEERS_FOR_A_RATE 3

#define VENDOR(port) ((port)->model >> 16)

static bool is_pingpongs(int code)
{
	return code == CODE_UNREACHABLE || code == CODE_MTU || code == CODE_SLOW;
}

bool drain_rule_is_pingpongs(const struct reason *ours)
{
	return (ours->resume == RESUME_BY_PINGPONG || ours->resume == RESUME_BY_VERIFY) && is_pingpongs(ours->code);
}

/* Always returns true. */
__attribute__((format(printf, 5, 6))) static bool find(struct proof *proof, enum code code, enum severity severity,
						       const struct job_port *port, const char *format, ...)
{
	va_list args;

	proof->finding = (struct node_finding){ .code = code, .severity = severity };
	if (port) {
		text_copy(proof->finding.subject, sizeof(proof->finding.subject), port->name);
		proof->finding.remote = port->remote;
	}
	va_start(args, format);
	text_format_clean(proof->finding.message, sizeof(proof->finding.message), format, args);
	va_end(args);
	return true;
}

struct proof drain_rule_untested(const char *why)
{
	struct proof proof = { 0 };

	find(&proof, CODE_UNREADABLE, SEVERITY_UNKNOWN, NULL, "was not tested, as %s", why);
	return proof;
}

/* One partition can span two fabrics, which Slurm's topology or the make of the cards then tells apart. */
static bool has_witness_on_its_fabric(const struct job_port *port)
{
	const struct job_port *witnesses[MAX_ROUNDS];

	for (unsigned count = evidence_witnesses(port, witnesses); count-- > 0;)
		if (VENDOR(witnesses[count]) == VENDOR(port) &&
		    strcmp(witnesses[count]->node->top, port->node->top) == 0)
			return true;
	return false;
}

/* A node in service has the benefit of more doubts than one that is drained already. */
static const char *why_spared(const struct job_finding *fault, bool is_drained)
{
	if (is_pingpongs(fault->code) && !has_witness_on_its_fabric(fault->port))
		return "its partners may be on another fabric";
	if (is_drained)
		return NULL;
	if (fault->code == CODE_SLOW && evidence_only_from_afar(fault->port))
		return "no sound node on its switch was tested with it";
	return fault->code == CODE_FLAP ? "one lost link is no flap" : NULL;
}

/* What a node's own check can see is left to that check. It cannot see an adapter that hangs only in traffic. */
static bool is_fault(const struct job_finding *finding, bool is_drained)
{
	if (!finding->at_fault || !finding->port || finding->severity != SEVERITY_FAIL)
		return false;
	return is_pingpongs(finding->code) || testbed_is_past(finding->code) ||
	       (is_drained && finding->node->own_check.severity == SEVERITY_OFF);
}

static bool find_fault(struct proof *proof, const struct findings *findings, const struct job_node *node,
		       bool is_drained)
{
	for_each_in(each, findings->items, findings->count)
		if (each->node == node && !proof->is_conclusive && is_fault(each, is_drained)) {
			proof->fault = each;
			proof->spared = why_spared(each, is_drained);
			proof->is_conclusive = !proof->spared;
			find(proof, each->code, SEVERITY_FAIL, each->port, "%s", each->message);
		}
	return proof->fault;
}

/* To differ from its partners is no fault of a node, unless Fail= says so. */
static bool find_other_finding(struct proof *proof, const struct findings *findings, const struct job_node *node)
{
	const struct trouble *own = &node->own_check;

	if (own->severity != SEVERITY_OFF)
		return find(proof, own->code, own->severity, NULL, "%s, by its own check", own->message);
	for_each_in(each, findings->items, findings->count)
		if (each->node == node &&
		    each->severity > (each->code == CODE_MISMATCH ? SEVERITY_WARN : SEVERITY_INFO))
			return find(proof, each->code, each->severity, each->port, "%s", each->message);
	return node->port_count == 0 &&
	       find(proof, CODE_UNREADABLE, SEVERITY_UNKNOWN, NULL, "has no port for jobs");
}

static bool find_unsettled(struct proof *proof, const struct testbed *testbed, const struct job_port *port)
{
	static const char tail[] = "but the fault may be a partner's";

	if (evidence_is_sound(testbed, port))
		return false;
	if (!evidence_ever_failed(port) && !testbed->rails[port->rail].split)
		return find(proof, CODE_UNREADABLE, SEVERITY_UNKNOWN, port, "was not tested to the end");
	if (port->summary.doubt == DOUBT_RATE)
		return find(proof, CODE_SLOW, evidence_rate_severity(testbed, port), port,
			    "did %s, expected at least %s, %s", findings_rate(evidence_rate(port)).text,
			    findings_rate(port->summary.least_bps).text, tail);
	if (port->summary.doubt == DOUBT_MTU)
		return find(proof, CODE_MTU, SEVERITY_FAIL, port, "got no full-sized packet through, %s", tail);
	return find(proof, CODE_UNREACHABLE, SEVERITY_FAIL, port, "%s, %s",
		    port->summary.reached ? "is on a rail that is in pieces" : "got no message through", tail);
}

/* A port's best does not make up for a failure, as when its cable dies during the test. */
static bool find_lapse(struct proof *proof, const struct testbed *testbed, const struct job_port *port)
{
	static const char tail[] = "but both passed at other times";

	for (unsigned round = 0; round < MAX_ROUNDS; round++) {
		const struct trial *trial = &port->trials[round];

		if (!evidence_lapsed(testbed, port, round))
			continue;
		const char *partner = trial->partner->node->name;

		if (trial->outcome == OUTCOME_MTU)
			return find(proof, CODE_MTU, SEVERITY_FAIL, port,
				    "got no full-sized packet through to %s, %s", partner, tail);
		if (trial->outcome == OUTCOME_UNREACHABLE)
			return find(proof, CODE_UNREACHABLE, SEVERITY_FAIL, port,
				    "got no message through to %s, %s", partner, tail);

		/* A node in service has the benefit of the doubt that the links between switches were busy. */
		if (port->node->on_trial || testbed_share_leaf(port, trial->partner))
			return find(proof, CODE_SLOW, SEVERITY_FAIL, port, "fell to %s with %s, %s",
				    findings_rate(evidence_pair_rate(port, round)).text, partner, tail);
	}
	return false;
}

static const struct job_port *find_port(const struct job_node *node, const char *name)
{
	for_each_in(port, node->ports, node->port_count)
		if (strcmp(port->name, name) == 0)
			return port;
	return NULL;
}

static bool find_no_measure(struct proof *proof, const struct testbed *testbed, const struct job_port *port)
{
	if (evidence_rate(port) > 0 &&
	    (testbed->min_bps || (port->summary.has_yardstick && port->summary.peers >= PEERS_FOR_A_RATE)))
		return false;
	return find(proof, CODE_SLOW, SEVERITY_UNKNOWN, port,
		    "has too few like ports to compare its rate with; give --min-rate");
}

/* The node must have passed the very test that it failed. A reason may also name an adapter or a PCI address. */
static bool find_gap(struct proof *proof, const struct job_node *node, const struct reason *ours)
{
	struct node_finding cause;

	if (!reason_read_finding(ours->text, &cause))
		return find(proof, CODE_UNREADABLE, SEVERITY_UNKNOWN, NULL,
			    "was drained by a later release of ib-check");
	const struct job_port *port = find_port(node, cause.subject);
	const char *colon = strchr(cause.subject, ':');

	if (!port)
		return colon && !strchr(colon + 1, ':') &&
		       find(proof, CODE_UNREADABLE, SEVERITY_UNKNOWN, NULL,
			    "was drained for %s, which jobs do not use and so was not tested", cause.subject);
	return cause.code == CODE_MTU && port->summary.best_mtu < port->mtu &&
	       find(proof, CODE_MTU, SEVERITY_UNKNOWN, port, "had no partner with its MTU of %u", port->mtu);
}

struct proof drain_rule_judge(const struct testbed *testbed, const struct findings *findings,
			      const struct job_node *node, const struct reason *ours)
{
	struct proof proof = { 0 };

	for_each_in(port, node->ports, node->port_count)
		if (port == node->ports || evidence_rate(port) < proof.bps)
			proof.bps = MAX(evidence_rate(port), 0);
	if (find_fault(&proof, findings, node, ours) || find_other_finding(&proof, findings, node))
		return proof;
	for_each_in(port, node->ports, node->port_count) {
		if (find_unsettled(&proof, testbed, port) || find_lapse(&proof, testbed, port)) {
			/* That is too little to drain a node, but enough to keep a health check from returning one.
			 */
			proof.is_conclusive = ours && proof.finding.severity == SEVERITY_FAIL;
			return proof;
		}
	}
	if (ours && find_gap(&proof, node, ours))
		return proof;
	for_each_in(port, node->ports, node->port_count)
		if ((node->on_trial || (ours && ours->code == CODE_SLOW)) && find_no_measure(&proof, testbed, port))
			return proof;
	proof.is_conclusive = true;
	find(&proof, CODE_UNREADABLE, SEVERITY_INFO, NULL,
	     node->port_count == 1 ? "%u port passed, at %s" : "%u ports passed, the slowest at %s",
	     node->port_count, findings_rate(proof.bps).text);
	return proof;
}
