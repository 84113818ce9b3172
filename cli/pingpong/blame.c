#include "cli/pingpong/judge.h"

#include <stdio.h>

#include "cli/common/allocated.h"
#include "cli/view/cluster_view.h"

#define GROUPS_NAMED 8
#define LATE_FACTOR 5 /* a few more switches on the way do not add as much */

static const enum code doubt_codes[] = {
	[DOUBT_REACH] = CODE_UNREACHABLE,
	[DOUBT_MTU] = CODE_MTU,
	[DOUBT_RATE] = CODE_SLOW,
};

/* Names the floor where the port is below that, and else the median. */
static struct phrase expected_rate(const struct testbed *testbed, const struct job_port *port)
{
	if (evidence_rate(port) < testbed->min_bps)
		return text_phrase("at least %s", findings_rate(testbed->min_bps).text);
	return text_phrase("about %s", findings_rate(port->summary.usual_bps).text);
}

static void add_trouble(const struct trouble *trouble, const struct job_node *node, const struct job_port *port,
			struct findings *findings)
{
	if (trouble->severity != SEVERITY_OFF)
		findings_add(findings,
			     (struct job_finding){ .code = trouble->code,
						   .severity = trouble->severity,
						   .node = node,
						   .port = port,
						   .at_fault = trouble->at_fault },
			     "%s", trouble->message);
}

static const char *slow_direction(const struct summary *summary)
{
	if (summary->best_sent_bps >= summary->least_bps)
		return " inbound";
	return summary->best_received_bps >= summary->least_bps ? " outbound" : "";
}

static void blame_port(const struct testbed *testbed, const struct job_port *port, struct findings *findings)
{
	const struct summary *summary = &port->summary;
	struct job_finding finding = { .code = doubt_codes[summary->doubt], .port = port, .at_fault = true };
	const struct job_port *witnesses[MAX_ROUNDS];

	if (summary->doubt == DOUBT_RATE) {
		finding.severity = evidence_rate_severity(testbed, port);
		findings_add(findings, finding, "%s%s, expected %s like %u other ports%s",
			     findings_rate(evidence_rate(port)).text, slow_direction(summary),
			     expected_rate(testbed, port).text, summary->peers,
			     evidence_only_from_afar(port) ? "; or else the links from its switch are slow" : "");
		return;
	}
	evidence_witnesses(port, witnesses);
	bool in_order = witnesses[0]->node < witnesses[1]->node;
	const char *one = witnesses[!in_order]->node->name, *other = witnesses[in_order]->node->name;
	const char *proof =
		witnesses[0]->summary.group == witnesses[1]->summary.group ? "reach each other" : "reach others";

	finding.at_fault = !port->rail_is_guessed;
	finding.severity = finding.at_fault ? code_table[finding.code].severity : SEVERITY_WARN;
	const char *doubt = finding.at_fault ? "" : "; but with its number of ports, this may be another rail";

	if (summary->doubt == DOUBT_REACH)
		findings_add(findings, finding, "no answer from %s or %s, which %s%s", one, other, proof, doubt);
	else
		findings_add(findings, finding,
			     "small packets reach %s and %s, but not those of %u bytes, with which they %s%s", one,
			     other, MIN(port->mtu, witnesses[0]->mtu), proof, doubt);
}

/* A broken path between two ports that work with others. Each pair is taken once, from its first port. */
static void add_paths(const struct job_port *port, struct findings *findings)
{
	for (unsigned round = 0; round < MAX_ROUNDS; round++) {
		const struct trial *trial = &port->trials[round];
		const struct job_port *partner = trial->partner;
		unsigned passes, first = 0;

		if (!partner || partner->node < port->node || partner->summary.group != port->summary.group ||
		    partner->summary.doubt == DOUBT_MTU || port->summary.doubt == DOUBT_MTU ||
		    port->counters.code == CODE_FLAP || partner->counters.code == CODE_FLAP ||
		    !testbed_is_usable(port) || !testbed_is_usable(partner))
			continue;
		while (port->trials[first].partner != partner)
			first++;
		unsigned meetings = evidence_meetings(port, partner, &passes);
		struct job_finding finding = {
			.code = trial->outcome == OUTCOME_MTU ? CODE_MTU : CODE_UNREACHABLE,
			.severity = meetings > 1 ? SEVERITY_FAIL : SEVERITY_WARN,
		};

		if (first == round && !passes)
			findings_add(findings, finding,
				     "no %s gets through between %s %s and %s %s, though both reach others; look "
				     "between the switches",
				     trial->outcome == OUTCOME_MTU ? "full-sized packet" : "message",
				     port->node->name, port->name, partner->node->name, partner->name);
	}
}

static bool is_unsettled(const struct testbed *testbed, const struct job_port *port, enum doubt doubt)
{
	return port->summary.doubt == doubt && testbed_is_usable(port) && evidence_ever_failed(port) &&
	       !evidence_convicts(testbed, port);
}

/* Ports that have failed, with too few witnesses to say whose fault that is. */
static void add_unsettled(const struct testbed *testbed, const struct rail *rail, enum doubt doubt,
			  struct findings *findings)
{
	static const char tail[] = "there are too few proven partners to blame a port";
	struct job_finding finding = { .code = doubt_codes[doubt], .severity = SEVERITY_FAIL };
	const struct job_port *best = NULL;
	struct hosts nodes = { 0 };

	for (unsigned i = 0; i < rail->count; i++)
		if (is_unsettled(testbed, rail->ports[i], doubt)) {
			hosts_add(&nodes, rail->ports[i]->node->name);
			if (!best || evidence_rate(rail->ports[i]) > evidence_rate(best))
				best = rail->ports[i];
		}
	if (!best)
		return;
	hosts_finish(&nodes);
	if (doubt == DOUBT_RATE) {
		finding.severity = evidence_rate_severity(testbed, best);
		findings_add(findings, finding, "%s did %s at best on the rail of %s, expected %s; %s", nodes.list,
			     findings_rate(evidence_rate(best)).text, rail->model->name,
			     expected_rate(testbed, best).text, tail);
	} else {
		findings_add(findings, finding, "%s got no %s through on the rail of %s; %s", nodes.list,
			     doubt == DOUBT_MTU ? "full-sized packet" : "message", rail->model->name, tail);
	}
	hosts_free(&nodes);
}

static void add_groups(const struct rail *rail, struct findings *findings)
{
	struct job_finding finding = { .code = rail->severed ? CODE_UNREACHABLE : CODE_MTU,
				       .severity = SEVERITY_FAIL };
	char *groups = NULL;
	size_t size;
	FILE *out = allocated(open_memstream(&groups, &size));

	for (unsigned i = 0, named = 0; i < rail->count && named < GROUPS_NAMED; i++) {
		struct hosts nodes = { 0 };

		if (rail->ports[i]->summary.group_size < 2)
			continue;
		for (unsigned k = 0; k < rail->count; k++)
			if (rail->ports[k]->summary.group == rail->ports[i])
				hosts_add(&nodes, rail->ports[k]->node->name);

		/* glibc does not tell fclose() that the stream could not grow. */
		allocated(fprintf(out, "%s%s", named++ ? " and " : "", hosts_finish(&nodes)) < 0 ? NULL : out);
		hosts_free(&nodes);
	}
	allocated_close(out, &groups);
	findings_add(findings, finding, "the rail of %s is in %u groups, between which no %s got through: %s%s",
		     rail->model->name, rail->group_count, rail->severed ? "message" : "full-sized packet", groups,
		     rail->group_count > GROUPS_NAMED ? " and more" : "");
	free(groups);
}

static void add_unblamed_port(const struct testbed *testbed, const struct job_port *port, struct findings *findings)
{
	const struct summary *summary = &port->summary;
	struct job_finding finding = { .code = CODE_SLOW, .severity = SEVERITY_INFO, .port = port };

	if (summary->trial_count == 0) {
		finding.code = CODE_UNREADABLE;
		finding.severity = SEVERITY_UNKNOWN;
		findings_add(findings, finding, "was not tested, as no other node has a usable port on its rail");
	} else if (summary->doubt == DOUBT_NONE && evidence_under_floor(testbed, port)) {
		finding.severity = SEVERITY_WARN;
		findings_add(findings, finding, "reaches under a quarter of the %s that its %s allows",
			     link_gbps(testbed_top_mbps(port)).text,
			     testbed_top_mbps(port) < port->link_mbps ? "PCIe slot" : "link");
	} else if (summary->doubt == DOUBT_NONE && evidence_rate(port) >= 0 &&
		   summary->best_round_trip_ns > LATE_FACTOR * summary->usual_round_trip_ns &&
		   summary->usual_round_trip_ns) {
		findings_add(findings, finding, "a round trip takes %s, expected about %s",
			     findings_time(summary->best_round_trip_ns).text,
			     findings_time(summary->usual_round_trip_ns).text);
	}
}

static void judge_rail(const struct testbed *testbed, const struct rail *rail, struct findings *findings)
{
	for (unsigned i = 0; i < rail->count; i++) {
		const struct job_port *port = rail->ports[i];

		add_trouble(&port->trouble, port->node, port, findings);
		add_trouble(&port->counters, port->node, port, findings);
		add_paths(port, findings);
		if (testbed_is_usable(port) && evidence_convicts(testbed, port))
			blame_port(testbed, port, findings);
		else if (testbed_is_usable(port))
			add_unblamed_port(testbed, port, findings);
	}
	if (rail->split)
		add_groups(rail, findings);
	for (enum doubt doubt = DOUBT_REACH; doubt <= DOUBT_RATE; doubt++)
		add_unsettled(testbed, rail, doubt, findings);
}

/* Many fabrics are built with less bandwidth between switches than the ring asks for, so this is no warning. */
static void add_slow_paths(const struct testbed *testbed, struct findings *findings)
{
	unsigned ends = 0, slow = 0;

	for (unsigned i = 0; i < testbed->port_count; i++)
		for (unsigned round = 0; round < MAX_ROUNDS; round++) {
			const struct job_port *port = testbed->ports[i], *partner = port->trials[round].partner;

			if (!partner || port->trials[round].outcome != OUTCOME_PASSED ||
			    port->summary.doubt != DOUBT_NONE || partner->summary.doubt != DOUBT_NONE)
				continue;
			ends++;
			slow += evidence_failed(port, round);
		}
	if (slow)
		findings_add(findings, (struct job_finding){ .code = CODE_SLOW, .severity = SEVERITY_INFO },
			     "%u of %u pairs of sound ports were slow; the links between switches may be busy or "
			     "too few",
			     slow / 2, ends / 2);
}

/* A sound card may fall well short of its link from host memory, so this too is no warning. */
static void add_shortfall(const struct job_port *port, struct findings *findings)
{
	int64_t usual = port->summary.usual_bps;

	if (port->summary.leads_kind && usual && 2 * usual < testbed_top_mbps(port) * 1000000)
		findings_add(findings, (struct job_finding){ .code = CODE_SLOW, .severity = SEVERITY_INFO },
			     "the median of %s is under half of the %s' %s", findings_rate(usual).text,
			     testbed_top_mbps(port) < port->link_mbps ? "PCIe slots" : "links",
			     link_gbps(testbed_top_mbps(port)).text);
}

void blame_judge(const struct testbed *testbed, struct findings *findings)
{
	bool tried = false;

	for (unsigned i = 0; i < testbed->node_count; i++)
		add_trouble(&testbed->nodes[i].trouble, &testbed->nodes[i], NULL, findings);
	for (unsigned i = 0; i < testbed->rail_count; i++)
		judge_rail(testbed, &testbed->rails[i], findings);
	add_slow_paths(testbed, findings);
	for (unsigned i = 0; i < testbed->port_count; i++) {
		add_shortfall(testbed->ports[i], findings);
		tried |= testbed->ports[i]->summary.trial_count > 0;
	}
	if (!tried)
		findings_add(findings,
			     (struct job_finding){ .code = CODE_UNREADABLE, .severity = SEVERITY_UNKNOWN },
			     "nothing was tested, as no two nodes have a usable port on the same rail");
}
