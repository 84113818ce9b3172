#include "cli/pingpong/judge.h"

#include <ctype.h>

/* With fewer like ports, a slow one and its partner would set the median themselves. */
#define PEERS_FOR_A_RATE 3

#define VENDOR(port) ((port)->model >> 16)

static bool is_pingpongs(int code)
{
	return code == CODE_UNREACHABLE || code == CODE_MTU || code == CODE_SLOW;
}

bool proof_is_pingpongs_drain(const struct reason *ours)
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

struct proof proof_untested(const char *why)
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

static int64_t number_in(const char *name)
{
	const char *digits = name + strlen(name);

	while (digits > name && isdigit((unsigned char)digits[-1]))
		digits--;
	return text_number(digits, 10);
}

/* Whether a node before it by name has reached one after it. One left out between them could be its only peer. */
static bool lies_within_a_group(const struct testbed *testbed, const struct job_node *node)
{
	for_each_in(before, testbed->ports, testbed->port_count)
		for (unsigned i = 0; (*before)->node < node && i < testbed->rails[(*before)->rail].count; i++) {
			const struct job_port *after = testbed->rails[(*before)->rail].ports[i];

			if (after->node > node && evidence_in_group(after) &&
			    after->summary.group == (*before)->summary.group &&
			    number_in(after->node->name) - number_in((*before)->node->name) ==
				    after->node - (*before)->node)
				return true;
		}
	return false;
}

/* Its switch or its IP subnet, or NULL. InfiniBand fabrics mostly have the same subnet prefix. */
static const char *network_of(const struct job_port *port)
{
	if (port->layer == LAYER_ETHERNET)
		return port->subnet[0] ? port->subnet : NULL;
	return port->remote.port ? port->remote.name : NULL;
}

static bool is_on_a_working_network(const struct testbed *testbed, const struct job_port *port)
{
	for_each_in(other, testbed->ports, testbed->port_count)
		if ((*other)->summary.reached && network_of(*other) &&
		    strcmp(network_of(*other), network_of(port)) == 0)
			return true;
	return false;
}

/*
 * Whether anything shows that the node is on its partners' fabric. If not, the only idle node of a second fabric
 * looks just like one whose cable is cut. Names are the weakest sign, and count only if there can be no other.
 */
static bool is_placed(const struct testbed *testbed, const struct job_node *node)
{
	bool knows_network = false;

	for_each_in(port, node->ports, node->port_count) {
		if (port->summary.reached || (network_of(port) && is_on_a_working_network(testbed, port)))
			return true;
		knows_network |= network_of(port) != NULL;
	}
	return node->top[0] || (!knows_network && lies_within_a_group(testbed, node));
}

static const char *why_spared(const struct testbed *testbed, const struct job_finding *fault, bool is_drained)
{
	if (is_pingpongs(fault->code) &&
	    (!has_witness_on_its_fabric(fault->port) || !is_placed(testbed, fault->node)))
		return "its partners may be on another fabric";
	if (fault->code == CODE_SLOW && evidence_only_from_afar(fault->port))
		return "no sound node on its switch was tested with it";
	return fault->code == CODE_FLAP && !is_drained ? "lost links are left to its health check" : NULL;
}

/* What a node's own check can see is left to that check. It cannot see an adapter that hangs only in traffic. */
static bool is_fault(const struct job_finding *finding, bool is_drained)
{
	if (!finding->at_fault || !finding->port || finding->severity != SEVERITY_FAIL)
		return false;
	return is_pingpongs(finding->code) || testbed_is_past(finding->code) ||
	       (is_drained && finding->node->own_check.severity == SEVERITY_OFF);
}

static bool find_fault(struct proof *proof, const struct testbed *testbed, const struct findings *findings,
		       const struct job_node *node, bool is_drained)
{
	for_each_in(each, findings->items, findings->count)
		if (each->node == node && !proof->is_conclusive && is_fault(each, is_drained)) {
			proof->fault = each;
			proof->spared = why_spared(testbed, each, is_drained);
			proof->is_conclusive = !proof->spared;
			find(proof, each->code,
			     proof->spared && is_pingpongs(each->code) ? SEVERITY_UNKNOWN : SEVERITY_FAIL,
			     each->port, "%s", each->message);
		}
	return proof->fault;
}

/* To differ from its partners is no fault of a node, unless Fail= says so. */
static bool find_other_finding(struct proof *proof, const struct findings *findings, const struct job_node *node)
{
	const struct trouble *own = &node->own_check;
	char summary[SUMMARY_SIZE];

	text_format(summary, sizeof(summary), "ib:%s %s, by its own check", code_table[own->code].name,
		    own->message);
	if (own->severity != SEVERITY_OFF && reason_read_finding(summary, &proof->finding)) {
		proof->finding.severity = own->severity;
		return true;
	}
	for_each_in(each, findings->items, findings->count)
		if (each->node == node &&
		    each->severity > (each->code == CODE_MISMATCH ? SEVERITY_WARN : SEVERITY_INFO))
			return find(proof, each->code, each->severity, each->port, "%s", each->message);
	return node->port_count == 0 &&
	       find(proof, CODE_UNREADABLE, SEVERITY_UNKNOWN, NULL, "has no port for jobs");
}

static bool is_one_fabric(const struct testbed *testbed)
{
	for_each_in(node, testbed->nodes, testbed->node_count)
		if (node->port_count && (!node->top[0] || strcmp(node->top, testbed->model->top) != 0))
			return false;
	return true;
}

/* With no witness on its own switch, a port fails only by the floor that the admin has set. */
static enum severity unsettled_rate_severity(const struct testbed *testbed, const struct job_port *port)
{
	bool is_shown = !evidence_only_from_afar(port) || evidence_rate(port) < testbed->min_bps;

	return is_shown ? evidence_rate_severity(testbed, port) : SEVERITY_UNKNOWN;
}

static bool find_unsettled(struct proof *proof, const struct testbed *testbed, const struct job_port *port)
{
	static const char tail[] = "but the fault may be a partner's";

	if (evidence_is_sound(testbed, port))
		return false;
	proof->is_in_a_piece = testbed->rails[port->rail].split;
	if (proof->is_in_a_piece && !is_one_fabric(testbed))
		return find(proof, CODE_UNREACHABLE, SEVERITY_UNKNOWN, port,
			    "is on a rail that is in pieces, which may be separate fabrics");
	if (!evidence_ever_failed(port) && !proof->is_in_a_piece)
		return find(proof, CODE_UNREADABLE, SEVERITY_UNKNOWN, port, "was not tested to the end");
	if (port->summary.doubt == DOUBT_RATE)
		return find(proof, CODE_SLOW, unsettled_rate_severity(testbed, port), port,
			    "did %s, expected at least %s, %s", findings_rate(evidence_rate(port)).text,
			    findings_rate(port->summary.least_bps).text, tail);
	if (port->summary.doubt == DOUBT_MTU)
		return find(proof, CODE_MTU, SEVERITY_FAIL, port, "got no full-sized packet through, %s", tail);
	return find(proof, CODE_UNREACHABLE, SEVERITY_FAIL, port, "%s, %s",
		    port->summary.reached ? "is on a rail that is in pieces" : "got no message through", tail);
}

static unsigned count_failed_retests(const struct testbed *testbed, const struct job_port *port)
{
	unsigned count = 0;

	for (unsigned round = 0; round < MAX_ROUNDS; round++)
		count += !port->trials[round].in_ring && evidence_lapsed(testbed, port, round);
	return count;
}

/*
 * Other flows can slow a path between switches, but not stop it. Where Slurm has no topology, two neighbours by
 * name stand in for one on the same switch.
 */
static bool had_path_to_itself(const struct testbed *testbed, const struct job_port *port, unsigned round)
{
	const struct trial *trial = &port->trials[round];

	if (evidence_pair_rate(port, round) == 0)
		return true;
	return testbed_share_leaf(port, trial->partner) &&
	       (port->node->leaf[0] ||
		(!trial->in_ring && count_failed_retests(testbed, port) >= WITNESSES_NEEDED));
}

/* A port's best does not make up for a failure, as when its cable dies during the test. */
static bool find_lapse(struct proof *proof, const struct testbed *testbed, const struct job_port *port)
{
	static const char tail[] = "but both passed at other times";
	bool ends_slow = false;

	for (unsigned round = 0; round < MAX_ROUNDS; round++) {
		const struct trial *trial = &port->trials[round];

		if (!trial->partner ||
		    count_failed_retests(testbed, trial->partner) > MAX(count_failed_retests(testbed, port), 1))
			continue;
		ends_slow = evidence_lapsed(testbed, port, round);
		if (!ends_slow)
			continue;
		const char *partner = trial->partner->node->name;

		if (trial->outcome == OUTCOME_MTU)
			return find(proof, CODE_MTU, SEVERITY_FAIL, port,
				    "got no full-sized packet through to %s, %s", partner, tail);
		if (trial->outcome == OUTCOME_UNREACHABLE)
			return find(proof, CODE_UNREACHABLE, SEVERITY_FAIL, port,
				    "got no message through to %s, %s", partner, tail);
		if (had_path_to_itself(testbed, port, round))
			return find(proof, CODE_SLOW, SEVERITY_FAIL, port, "fell to %s with %s, %s",
				    findings_rate(evidence_pair_rate(port, round)).text, partner, tail);
	}
	return ends_slow && find(proof, CODE_SLOW, SEVERITY_UNKNOWN, port,
				 "was slow at its last try, but other flows may have shared the path");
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

struct proof proof_judge(const struct testbed *testbed, const struct findings *findings,
			 const struct job_node *node, const struct reason *ours)
{
	struct proof proof = { 0 };

	for_each_in(port, node->ports, node->port_count)
		if (port == node->ports || evidence_rate(port) < proof.bps)
			proof.bps = MAX(evidence_rate(port), 0);
	if (find_fault(&proof, testbed, findings, node, ours) || find_other_finding(&proof, findings, node))
		return proof;
	for_each_in(port, node->ports, node->port_count) {
		if (find_unsettled(&proof, testbed, port) || find_lapse(&proof, testbed, port)) {
			/* That is too little to drain a node, but no health check may return one after it. */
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
