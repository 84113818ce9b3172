#include "cli/pingpong/pingpong.h"

#include "cli/common/allocated.h"
#include "cli/view/wording.h"

static bool differ_only_in_node(const struct job_finding *one, const struct job_finding *other)
{
	return one->node_name[0] && other->node_name[0] && one->code == other->code &&
	       one->severity == other->severity && strcmp(one->message, other->message) == 0 &&
	       strcmp(one->port_name, other->port_name) == 0 && strcmp(one->action, other->action) == 0;
}

static void print_finding(const struct job_finding *finding, const char *nodes, FILE *out)
{
	if (nodes[0])
		fprintf(out, "%s%s%s  ", nodes, finding->port_name[0] ? " " : "", finding->port_name);
	paint_severity(out, finding->severity, code_severity_names[finding->severity]);
	fprintf(out, ": %s: %s", code_table[finding->code].name, finding->message);
	fprintf(out, finding->action[0] ? " (%s)\n" : "%s\n", finding->action);
}

void output_findings(const struct findings *findings, FILE *out)
{
	const char **names = allocated(calloc(findings->count + 1, sizeof(*names)));
	bool *printed = allocated(calloc(findings->count + 1, sizeof(*printed)));

	for (size_t i = 0; i < findings->count; i++) {
		const struct job_finding *finding = &findings->items[i];
		size_t count = 0;

		if (printed[i])
			continue;
		for (size_t k = i; k < findings->count; k++)
			if (differ_only_in_node(finding, &findings->items[k])) {
				names[count++] = findings->items[k].node_name;
				printed[k] = true;
			}
		char *nodes = count > 1 ? node_list_format(names, count) : NULL;

		print_finding(finding, nodes ? nodes : finding->node_name, out);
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
			link_layer_names[port->layer]);
		if (summary->usual_bps)
			fprintf(out, "%s each way, ", findings_rate(summary->usual_bps).text);
		fprintf(out, "round trip %s, MTU %u.\n", findings_time(summary->usual_round_trip_ns).text,
			port->mtu);
	}
}

void output_table(const struct pingpong *pingpong, FILE *out)
{
	const struct testbed *testbed = &pingpong->testbed;
	char *avoid = findings_nodes_at_fault(&pingpong->findings, SEVERITY_WARN);
	unsigned sound = 0, unseen = 0;

	output_findings(&pingpong->findings, out);
	print_medians(testbed, out);
	for (unsigned i = 0; i < testbed->port_count; i++)
		sound += evidence_is_sound(testbed, testbed->ports[i]);
	for (unsigned i = 0; i < testbed->node_count; i++)
		unseen += testbed->nodes[i].port_count == 0 && testbed->nodes[i].trouble.severity != SEVERITY_OFF;
	if (pingpong->session.rounds) {
		fprintf(out, "%u of %u ports are sound", sound, testbed->port_count);
		if (unseen)
			fprintf(out, ", and those of %s were not seen", wording_count(unseen, "node").text);
		fputs(avoid[0] ? ". " : ".\n", out);
	}
	if (avoid[0])
		fprintf(out, "To avoid %s: --exclude=%s\n", pingpong->session.rounds ? "the rest" : "the fault",
			avoid);
	free(avoid);
}

void output_json_findings(const struct findings *findings, struct json_object *root)
{
	struct json_object *array = json_out_array(root, "findings");

	for_each_in(finding, findings->items, findings->count) {
		struct json_object *item = json_out_item(array);

		json_out_text(item, "node", finding->node_name);
		json_out_text(item, "port", finding->port_name);
		json_out_text(item, "code", code_table[finding->code].name);
		json_out_text(item, "severity", code_severity_names[finding->severity]);
		json_out_text(item, "message", finding->message);
		json_out_text(item, "action", finding->action);
	}
}

/* Null for a figure below 0, which was not measured. */
static void add_figure(struct json_object *item, const char *key, double figure)
{
	struct phrase digits = text_phrase("%.4g", figure);

	json_object_object_add(item, key,
			       figure < 0 ? NULL : allocated(json_object_new_double_s(figure, digits.text)));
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

	for_each_in(trial, port->trials, MAX_ROUNDS)
		if (trial->partner)
			json_object_array_add(partners,
					      allocated(json_object_new_string(trial->partner->node->name)));
}

void output_json(const struct pingpong *pingpong, FILE *out)
{
	const struct testbed *testbed = &pingpong->testbed;
	char *avoid = findings_nodes_at_fault(&pingpong->findings, SEVERITY_WARN);
	struct json_object *root = json_out_start();

	json_out_text(root, "verdict", code_verdict_name(findings_worst(&pingpong->findings)));
	json_out_text(root, "exclude_nodes", avoid);
	json_out_count(root, "rounds", pingpong->session.rounds);
	output_json_findings(&pingpong->findings, root);
	struct json_object *ports = json_out_array(root, "ports");

	for_each_in(node, testbed->nodes, testbed->node_count)
		for (unsigned i = 0; i < node->port_count; i++)
			add_port(json_out_item(ports), testbed, &node->ports[i]);
	json_out_finish(root, out);
	free(avoid);
}
