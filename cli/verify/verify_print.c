#include "cli/common/json_out.h"
#include "cli/verify/verify.h"
#include "util/array.h"

/* NULL for a pass. */
static const char *code_of(const struct node_finding *finding)
{
	return finding->severity > SEVERITY_INFO ? code_table[finding->code].name : NULL;
}

static void print_node(const struct verified *each, const struct painter *painter)
{
	const struct node_finding *finding = &each->proof.finding;

	fprintf(painter->out, "%s  ", each->node);
	if (each->skipped)
		fputs("skipped", painter->out);
	else
		paint_verdict(painter, finding->severity);
	if (code_of(finding))
		fprintf(painter->out, ": %s", code_of(finding));
	fprintf(painter->out, ": %s%s%s", finding->subject, finding->subject[0] ? " " : "", finding->message);
	fprintf(painter->out, each->action[0] ? " (%s)\n" : "%s\n", each->action);
}

void verify_print(const struct verify *verify, const struct painter *painter)
{
	for_each_in(each, verify->asides, verify->aside_count) {
		if (each->node[0])
			fprintf(painter->out, "%s%s%s  ", each->node, each->port[0] ? " " : "", each->port);
		paint_severity(painter, each->severity, code_severity_name(each->severity));
		fprintf(painter->out, ": %s: %s\n", code_table[each->code].name, each->message);
	}
	if (verify->aside_count)
		fputc('\n', painter->out);
	for_each_in(each, verify->nodes, verify->count)
		if (each->done)
			print_node(each, painter);
}

static void add_node(struct json_object *item, const struct verified *each)
{
	const struct node_finding *finding = &each->proof.finding;

	json_out_text(item, "node", each->node);
	json_out_text(item, "verdict", each->skipped ? "skipped" : code_verdict_name(finding->severity));
	json_out_text(item, "code", code_of(finding));
	json_out_text(item, "port", finding->subject);
	json_out_text(item, "message", finding->message);
	json_out_gbps(item, "rate", each->proof.bps / 1000000);
	json_out_text(item, "action", each->action);
}

static void add_aside(struct json_object *item, const struct aside *aside)
{
	json_out_text(item, "node", aside->node);
	json_out_text(item, "port", aside->port);
	json_out_text(item, "code", code_table[aside->code].name);
	json_out_text(item, "severity", code_severity_name(aside->severity));
	json_out_text(item, "message", aside->message);
}

void verify_print_json(const struct verify *verify, FILE *out)
{
	struct json_object *root = json_out_start();

	json_out_text(root, "verdict", code_verdict_name(verify_worst(verify)));
	struct json_object *nodes = json_out_array(root, "nodes"), *findings = json_out_array(root, "findings");

	for_each_in(each, verify->nodes, verify->count)
		if (each->done)
			add_node(json_out_item(nodes), each);
	for (size_t i = 0; i < verify->aside_count; i++)
		add_aside(json_out_item(findings), &verify->asides[i]);
	json_out_finish(root, out);
}
