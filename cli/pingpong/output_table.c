#include <stdlib.h>
#include <string.h>

#include "cli/pingpong/evidence.h"
#include "cli/pingpong/output.h"
#include "cli/view/node_list.h"

static const char *port_name(const struct job_finding *finding)
{
	return finding->port ? finding->port->name : "";
}

static bool differ_only_in_node(const struct job_finding *one, const struct job_finding *other)
{
	return one->node && other->node && one->code == other->code && one->severity == other->severity &&
	       strcmp(one->message, other->message) == 0 && strcmp(port_name(one), port_name(other)) == 0 &&
	       strcmp(one->action, other->action) == 0;
}

static void print_finding(const struct job_finding *finding, const char *nodes, const struct painter *painter)
{
	if (nodes)
		fprintf(painter->out, "%s%s%s  ", nodes, finding->port ? " " : "", port_name(finding));
	paint_severity(painter, finding->severity, code_severity_name(finding->severity));
	fprintf(painter->out, ": %s: %s", code_table[finding->code].name, finding->message);
	fprintf(painter->out, finding->action[0] ? " (%s)\n" : "%s\n", finding->action);
}

/* Nodes with the very same finding share a line. */
static void print_findings(const struct findings *findings, const struct painter *painter)
{
	const char **names = calloc(findings->count + 1, sizeof(*names));
	bool *printed = calloc(findings->count + 1, sizeof(*printed));

	for (size_t i = 0; i < findings->count; i++) {
		const struct job_finding *finding = &findings->items[i];
		size_t count = 0;

		if (printed && printed[i])
			continue;
		for (size_t k = i; names && printed && k < findings->count; k++)
			if (!printed[k] && differ_only_in_node(finding, &findings->items[k])) {
				names[count++] = findings->items[k].node->name;
				printed[k] = true;
			}
		char *nodes = count > 1 ? node_list_format(names, count) : NULL;

		print_finding(finding, nodes ? nodes : finding->node ? finding->node->name : NULL, painter);
		free(nodes);
	}
	free(names);
	free(printed);
}

static void print_medians(const struct testbed *testbed, FILE *out)
{
	for (unsigned i = 0; i < testbed->port_count; i++) {
		const struct job_port *port = testbed->ports[i];
		const struct summary *summary = &port->summary;

		if (!summary->leads_kind || !summary->usual_round_trip_ns)
			continue;
		fprintf(out, "Median of the %s %s ports: ", link_gbps(port->link_mbps).text,
			link_layer_name(port->layer));
		if (summary->usual_bps)
			fprintf(out, "%s each way, ", findings_rate(summary->usual_bps).text);
		fprintf(out, "round trip %s, MTU %u.\n", findings_time(summary->usual_round_trip_ns).text,
			port->mtu);
	}
}

void output_table(const struct pingpong *pingpong, const struct painter *painter)
{
	const struct testbed *testbed = &pingpong->testbed;
	char *avoid = findings_nodes_at_fault(&pingpong->findings, SEVERITY_WARN);
	unsigned sound = 0, unseen = 0;

	print_findings(&pingpong->findings, painter);
	print_medians(testbed, painter->out);
	for (unsigned i = 0; i < testbed->port_count; i++)
		sound += evidence_is_sound(testbed, testbed->ports[i]);
	for (unsigned i = 0; i < testbed->node_count; i++)
		unseen += testbed->nodes[i].port_count == 0 && testbed->nodes[i].trouble.severity != SEVERITY_OFF;
	if (pingpong->rounds) {
		fprintf(painter->out, "%u of %u ports are sound", sound, testbed->port_count);
		if (unseen)
			fprintf(painter->out, ", and those of %u node%s were not seen", unseen,
				unseen == 1 ? "" : "s");
		fputs(avoid && avoid[0] ? ". " : ".\n", painter->out);
	}
	if (avoid && avoid[0])
		fprintf(painter->out, "To avoid %s: --exclude=%s\n", pingpong->rounds ? "the rest" : "the fault",
			avoid);
	free(avoid);
}
