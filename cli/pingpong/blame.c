#include "cli/pingpong/blame.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/pingpong/evidence.h"
#include "cli/view/node_list.h"
#include "util/macros.h"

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
	bool under_floor = evidence_rate(port) < testbed->min_bps;
	struct phrase phrase;

	text_format(phrase.text, sizeof(phrase.text), "%s %s", under_floor ? "at least" : "about",
		    findings_rate(under_floor ? testbed->min_bps : port->summary.usual_bps).text);
	return phrase;
}

static void report_trouble(const struct trouble *trouble, const struct job_node *node, const struct job_port *port,
			   struct findings *findings)
{
	if (trouble->severity != SEVERITY_OFF)
		findings_add(findings,
			     (struct job_finding){ trouble->code, trouble->severity, node, port, trouble->at_fault,
						   NULL, "" },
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

/* A path between two ports that have both passed with others. Each pair is taken once, from its first port. */
static void report_paths(const struct job_port *port, struct findings *findings)
{
	for (unsigned round = 0; round < MAX_ROUNDS; round++) {
		const struct trial *trial = &port->trials[round];
		const struct job_port *partner = trial->partner;
		unsigned passes, first = 0;

		if (!partner || partner->node < port->node || partner->summary.group != port->summary.group ||
		    partner->summary.doubt == DOUBT_MTU || port->summary.doubt == DOUBT_MTU)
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

/* Ports that have failed, with too few witnesses to say whose fault that is. `names` has room for the rail. */
static void report_unsettled(const struct testbed *testbed, const struct rail *rail, enum doubt doubt,
			     const char **names, struct findings *findings)
{
	static const char tail[] = "there are too few proven partners to blame a port";
	struct job_finding finding = { .code = doubt_codes[doubt], .severity = SEVERITY_FAIL };
	const struct job_port *best = NULL;
	size_t count = 0;

	for (unsigned i = 0; i < rail->count; i++)
		if (is_unsettled(testbed, rail->ports[i], doubt)) {
			names[count++] = rail->ports[i]->node->name;
			if (!best || evidence_rate(rail->ports[i]) > evidence_rate(best))
				best = rail->ports[i];
		}
	char *nodes = best ? node_list_format(names, count) : NULL;

	if (!nodes) {
		findings->out_of_memory |= best != NULL;
	} else if (doubt == DOUBT_RATE) {
		finding.severity = evidence_rate_severity(testbed, best);
		findings_add(findings, finding, "%s did %s at best on the rail of %s, expected %s; %s", nodes,
			     findings_rate(evidence_rate(best)).text, rail->model->name,
			     expected_rate(testbed, best).text, tail);
	} else {
		findings_add(findings, finding, "%s got no %s through on the rail of %s; %s", nodes,
			     doubt == DOUBT_MTU ? "full-sized packet" : "message", rail->model->name, tail);
	}
	free(nodes);
}

static bool small_packets_cross(const struct rail *rail)
{
	for (unsigned i = 0; i < rail->count; i++) {
		const struct job_port *port = rail->ports[i];

		for (const struct trial *trial = port->trials; trial < port->trials + MAX_ROUNDS; trial++)
			if (trial->partner && trial->outcome == OUTCOME_UNREACHABLE && evidence_in_group(port) &&
			    evidence_in_group(trial->partner) &&
			    trial->partner->summary.group != port->summary.group)
				return false;
	}
	return true;
}

static bool print_group(const struct rail *rail, const struct job_port *group, const char **names, FILE *out)
{
	size_t count = 0;

	for (unsigned i = 0; i < rail->count; i++)
		if (rail->ports[i]->summary.group == group)
			names[count++] = rail->ports[i]->node->name;
	char *nodes = node_list_format(names, count);
	bool printed = nodes && fputs(nodes, out) >= 0;

	free(nodes);
	return printed;
}

static void report_groups(const struct rail *rail, const char **names, struct findings *findings)
{
	struct job_finding finding = { .code = small_packets_cross(rail) ? CODE_MTU : CODE_UNREACHABLE,
				       .severity = SEVERITY_FAIL };
	char *groups = NULL;
	size_t size;
	FILE *out = open_memstream(&groups, &size);
	bool whole = out;

	for (unsigned i = 0, named = 0; whole && i < rail->count && named < GROUPS_NAMED; i++)
		if (rail->ports[i]->summary.group_size > 1)
			whole = fputs(named++ ? " and " : "", out) >= 0 &&
				print_group(rail, rail->ports[i], names, out);
	if (out && fclose(out) == 0 && whole)
		findings_add(findings, finding,
			     "the rail of %s is in %u groups, between which no %s got through: %s%s",
			     rail->model->name, rail->group_count,
			     finding.code == CODE_MTU ? "full-sized packet" : "message", groups,
			     rail->group_count > GROUPS_NAMED ? " and more" : "");
	else
		findings->out_of_memory = true;
	free(groups);
}

static void note_port(const struct job_port *port, struct findings *findings)
{
	const struct summary *summary = &port->summary;
	struct job_finding note = { .code = CODE_SLOW, .severity = SEVERITY_INFO, .port = port };

	if (summary->trial_count == 0) {
		note.code = CODE_UNREADABLE;
		note.severity = SEVERITY_UNKNOWN;
		findings_add(findings, note, "was not tested, as no other node has a usable port on its rail");
	} else if (summary->doubt == DOUBT_NONE && evidence_rate(port) >= 0 &&
		   summary->best_round_trip_ns > LATE_FACTOR * summary->usual_round_trip_ns &&
		   summary->usual_round_trip_ns) {
		findings_add(findings, note, "a round trip takes %s, expected about %s",
			     findings_time(summary->best_round_trip_ns).text,
			     findings_time(summary->usual_round_trip_ns).text);
	}
}

static void judge_rail(const struct testbed *testbed, const struct rail *rail, const char **names,
		       struct findings *findings)
{
	for (unsigned i = 0; i < rail->count; i++) {
		const struct job_port *port = rail->ports[i];

		report_trouble(&port->trouble, port->node, port, findings);
		report_trouble(&port->counters, port->node, port, findings);
		report_paths(port, findings);
		if (testbed_is_usable(port) && evidence_convicts(testbed, port))
			blame_port(testbed, port, findings);
		else if (testbed_is_usable(port))
			note_port(port, findings);
	}
	if (rail->split)
		report_groups(rail, names, findings);
	for (enum doubt doubt = DOUBT_REACH; doubt <= DOUBT_RATE; doubt++)
		report_unsettled(testbed, rail, doubt, names, findings);
}

/* Many fabrics are built with less bandwidth between switches than the ring asks for, so this is only a note. */
static void note_slow_paths(const struct testbed *testbed, struct findings *findings)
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

/* A sound card may fall well short of its link from host memory, so this too is only a note. */
static void note_shortfall(const struct job_port *port, struct findings *findings)
{
	int64_t usual = port->summary.usual_bps;

	if (port->summary.leads_kind && usual && 2 * usual < testbed_top_mbps(port) * 1000000)
		findings_add(findings, (struct job_finding){ .code = CODE_SLOW, .severity = SEVERITY_INFO },
			     "the median of %s is under half of the links' %s", findings_rate(usual).text,
			     link_gbps(testbed_top_mbps(port)).text);
}

void blame_judge(const struct testbed *testbed, struct findings *findings)
{
	const char **names = calloc(testbed->node_count + 1, sizeof(*names));
	bool tried = false;

	findings->out_of_memory |= !names;
	for (unsigned i = 0; i < testbed->node_count; i++)
		report_trouble(&testbed->nodes[i].trouble, &testbed->nodes[i], NULL, findings);
	for (unsigned i = 0; names && i < testbed->rail_count; i++)
		judge_rail(testbed, &testbed->rails[i], names, findings);
	note_slow_paths(testbed, findings);
	for (unsigned i = 0; i < testbed->port_count; i++) {
		note_shortfall(testbed->ports[i], findings);
		tried |= testbed->ports[i]->summary.trial_count > 0;
	}
	if (!tried)
		findings_add(findings,
			     (struct job_finding){ .code = CODE_UNREADABLE, .severity = SEVERITY_UNKNOWN },
			     "nothing was tested, as no two nodes have a usable port on the same rail");
	free(names);
}
