#include <stdlib.h>

#include "cli/common/json_out.h"
#include "cli/pingpong/evidence.h"
#include "cli/pingpong/output.h"

static void add_finding(struct json_object *item, const struct job_finding *finding)
{
	json_out_text(item, "node", finding->node ? finding->node->name : NULL);
	json_out_text(item, "port", finding->port ? finding->port->name : NULL);
	json_out_text(item, "code", code_table[finding->code].name);
	json_out_text(item, "severity", code_severity_name(finding->severity));
	json_out_text(item, "message", finding->message);
	json_out_text(item, "action", finding->action);
}

/* Null for a figure below 0, which was not measured. */
static void add_figure(struct json_object *item, const char *key, double figure)
{
	struct phrase digits;

	text_format(digits.text, sizeof(digits.text), "%.4g", figure);
	json_object_object_add(item, key, figure < 0 ? NULL : json_object_new_double_s(figure, digits.text));
}

static void add_port(struct json_object *item, const struct testbed *testbed, const struct job_port *port)
{
	const struct summary *summary = &port->summary;

	json_out_text(item, "node", port->node->name);
	json_out_text(item, "name", port->name);
	json_out_count(item, "rail", port->rail);
	json_out_text(item, "leaf", port->node->leaf);
	json_out_text(item, "subnet", port->subnet);
	json_out_number(item, "mtu", port->mtu);
	json_out_gbps(item, "rate", port->link_mbps);
	json_out_flag(item, "sound", evidence_is_sound(testbed, port));
	json_out_text(item, "group", evidence_in_group(port) ? summary->group->node->name : NULL);
	add_figure(item, "sent", (double)summary->best_sent_bps / 1e9);
	add_figure(item, "received", (double)summary->best_received_bps / 1e9);
	add_figure(item, "round_trip_us",
		   summary->best_round_trip_ns ? (double)summary->best_round_trip_ns / 1e3 : -1);
	struct json_object *partners = json_out_array(item, "partners");

	for (const struct trial *trial = port->trials; trial < port->trials + MAX_ROUNDS; trial++)
		if (trial->partner)
			json_object_array_add(partners, json_object_new_string(trial->partner->node->name));
}

void output_json(const struct pingpong *pingpong, FILE *out)
{
	const struct testbed *testbed = &pingpong->testbed;
	char *avoid = findings_nodes_at_fault(&pingpong->findings, SEVERITY_WARN);
	struct json_object *root = json_out_start();

	json_out_text(root, "verdict", code_verdict_name(findings_worst(&pingpong->findings)));
	json_out_text(root, "exclude_nodes", avoid);
	json_out_count(root, "rounds", pingpong->rounds);
	struct json_object *findings = json_out_array(root, "findings"), *ports = json_out_array(root, "ports");

	for (size_t i = 0; i < pingpong->findings.count; i++)
		add_finding(json_out_item(findings), &pingpong->findings.items[i]);
	for (const struct job_node *node = testbed->nodes; node < testbed->nodes + testbed->node_count; node++)
		for (unsigned i = 0; i < node->port_count; i++)
			add_port(json_out_item(ports), testbed, &node->ports[i]);
	json_out_finish(root, out);
	free(avoid);
}
