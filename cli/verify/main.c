#include "cli/verify/verify.h"

#include <unistd.h>

#include "cli/slurm/setup.h"

/* NULL for a pass. */
static const char *code_of(const struct node_finding *finding)
{
	return finding->severity > SEVERITY_INFO ? code_table[finding->code].name : NULL;
}

static void print_node(const struct verified *each, FILE *out)
{
	const struct node_finding *finding = &each->proof.finding;

	fprintf(out, "%s  ", each->node);
	if (each->skipped)
		fputs("skipped", out);
	else
		paint_verdict(out, finding->severity);
	if (code_of(finding))
		fprintf(out, ": %s", code_of(finding));
	fprintf(out, ": %s%s%s", finding->subject, finding->subject[0] ? " " : "", finding->message);
	fprintf(out, each->action[0] ? " (%s)\n" : "%s\n", each->action);
}

static void print_text(const struct verify *verify, FILE *out)
{
	output_findings(&verify->asides, out);
	if (verify->asides.count)
		fputc('\n', out);
	for_each_in(each, verify->nodes, verify->count)
		if (each->done)
			print_node(each, out);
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

static void print_json(const struct verify *verify, FILE *out)
{
	struct json_object *root = json_out_start();

	json_out_text(root, "verdict", code_verdict_name(verify_worst(verify)));
	struct json_object *nodes = json_out_array(root, "nodes");

	for_each_in(each, verify->nodes, verify->count)
		if (each->done)
			add_node(json_out_item(nodes), each);
	output_json_findings(&verify->asides, root);
	json_out_finish(root, out);
}

static int verify_and_print(struct verify *verify, bool as_json)
{
	struct error error;
	int result = verify_run(verify, &error);

	if (as_json)
		print_json(verify, stdout);
	else if (result == 0 && verify->count == 0)
		puts(verify->idle ? "No node is idle." : "ib-check holds no node drained.");
	else
		print_text(verify, stdout);
	fflush(stdout);
	return result < 0 ? command_fail("%s", error.text) : result_exit_status(verify_worst(verify));
}

static int run(const struct arguments *arguments)
{
	struct verify verify = { .named = arguments->operand, .idle = arguments->options[OPTION_IDLE] };
	struct error error;
	struct path path;
	int status = EXIT_MISUSE;

	if (geteuid() != 0)
		return command_fail("only root may verify nodes; in a job, run \"ib-check pingpong\"");
	if (pingpong_read_options(arguments, &verify.options, &path, &error) < 0 || setup_connect(&error) < 0)
		return command_fail("%s", error.text);
	if (!verify.options.duration)
		verify.options.duration = VERIFY_DURATION;
	if (config_file_read(&verify.config_file, arguments->options[OPTION_CONFIG], &error) < 0)
		fprintf(stderr, "%s\n", error.text);
	else
		status = verify_and_print(&verify, arguments->options[OPTION_JSON]);
	verify_free(&verify);
	if (verify.interrupted_by)
		raise(verify.interrupted_by);
	return status;
}

const struct command verify_command = {
	.name = "verify",
	.operand = "NODES",
	.summary = "prove a repair with traffic, and resume the node",
	.details = "Tests NODES, or else each node that ib-check has drained and whose own check passes. It sends\n"
		   "traffic to sound idle nodes for a minute, and compares the error counters before and after.\n"
		   "A node that passes is resumed, and one that fails is drained. A drain for flap or errors is\n"
		   "lifted only if you name the node, and another's drain never is. Needs root.\n"
		   "Exit status: 0 ok, 1 warn, 2 fail, 3 unknown or misuse.\n",
	.examples = "  ib-check verify n17                 # after a repair\n"
		    "  ib-check verify --duration 10m      # all that are ready\n"
		    "  ib-check verify --idle --min-rate 350\n",
	.options = TAKES(JSON) | TAKES(IDLE) | TAKES(DURATION) | TAKES(MIN_RATE) | TAKES(CONFIG),
	.run = run,
};
