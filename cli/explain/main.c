#include <strings.h>

#include "cli/explain/explain.h"
#include "cli/view/login.h"
#include "cli/view/past_reason.h"

#define BLANKS " \t\r\n"

static int explain_status(const struct status *status, const struct arguments *arguments)
{
	explain_nodes(status, stdout);
	return EXIT_SUCCESS;
}

static int explain_published(const struct arguments *arguments, const char *nodes)
{
	struct arguments of_nodes = { .options[OPTION_CONFIG] = arguments->options[OPTION_CONFIG],
				      .operand = nodes };

	return login_with_status(&of_nodes, explain_status);
}

/* Takes "narrow", as much of a drain reason as was pasted, or else nodes. */
static int explain_operand(const struct arguments *arguments)
{
	const char *operand = arguments->operand;
	char text[REASON_SIZE], *rest = text;
	struct past_reason reason;
	struct error error;

	text_copy(text, sizeof(text),
		  past_reason_read(operand, &reason) ? reason.start : operand + strspn(operand, BLANKS));
	if (strncasecmp(rest, "ib:", strlen("ib:")) == 0)
		rest += strlen("ib:");
	const char *name = strsep(&rest, BLANKS ":"), *subject = strsep(&rest, BLANKS);
	int code = code_parse(name, &error);

	if (code < 0 && !strchr(operand, ':') && !arguments->options[OPTION_ROOT] &&
	    explain_published(arguments, operand) == 0)
		return EXIT_SUCCESS;
	if (code < 0)
		return command_fail("%s", error.text);

	/* `sinfo -R` cuts a reason short, so a subject with nothing after it may be part of another's name. */
	struct advice_target target = advice_target(rest ? subject : "", NULL);
	advice_print(code, &target, stdout);
	return EXIT_SUCCESS;
}

static void explain_findings(const struct verdict *verdict, const struct finding *worst, FILE *out)
{
	struct advice_target target = advice_target_of(worst);

	putchar('\n');
	for_each_finding(finding, verdict) {
		if (finding->code != worst->code)
			continue;
		paint_severity(out, finding->severity, code_severity_names[finding->severity]);
		printf(": %s %s\n", verdict_subject(finding->subject), finding->message);
	}
	advice_print(worst->code, &target, out);
}

/* Returns the node's drain, or NULL, and gives what it was made for, with that card and port. */
static const struct episode *find_drain(const struct check *check, struct finding *finding)
{
	const struct episode *drain = NULL;

	for_each_in(memory, check->history.nodes, check->history.node_count)
		if (strcmp(memory->node, check->node) == 0)
			drain = episodes_drain(&memory->episodes);
	if (!drain)
		return NULL;
	*finding = (struct finding){ .code = drain->finding.code, .severity = SEVERITY_FAIL };
	text_copy(finding->subject, sizeof(finding->subject), drain->finding.subject);
	for_each_adapter(adapter, check->snapshot)
		if (snapshot_name_covers(adapter->name, finding->subject))
			finding->adapter = adapter;
	for_each_port(port, check->snapshot)
		if (strcmp(port->name, finding->subject) == 0)
			finding->port = port;
	return drain;
}

static int explain_node(const struct check *check, const struct arguments *arguments)
{
	bool explained[CODE_COUNT] = { false };
	char visited[NOTE_SIZE] = "";
	struct finding drained_for;
	const struct episode *drain = find_drain(check, &drained_for);

	printf("%s: ", check->node);
	paint_verdict(stdout, check->verdict->severity);
	putchar('\n');
	if (drain) {
		printf("\nOn %s it ", wording_date(drain->from).text);
		event_words_print_episode(drain, stdout);
		printf("\nIt was still drained at its last health check. \"ib-check explain %s\" gives its week.\n",
		       check->node);
	} else if (check->verdict->finding_count == 0) {
		puts("\nThere is no finding to explain. \"ib-check explain CODE\" explains any of these:");
		advice_print_codes(stdout);
	}
	for_each_finding(finding, check->verdict) {
		if (!explained[finding->code])
			explain_findings(check->verdict, finding, stdout);
		explained[finding->code] = true;
	}
	if (drain && !explained[drained_for.code]) {
		struct advice_target target = advice_target_of(&drained_for);

		putchar('\n');
		advice_print(drained_for.code, &target, stdout);
	}
	for_each_finding(finding, check->verdict)
		repair_print_own(check, finding, visited, stdout);
	if (drain)
		repair_print_own(check, &drained_for, visited, stdout);
	return EXIT_SUCCESS;
}

static void print_codes(void)
{
	puts("Codes:");
	advice_print_codes(stdout);
	putchar('\n');
}

/* Alone, --node can only mean that node's own faults. With any other option it chooses the config's lines. */
static bool names_another_node(const struct arguments *arguments)
{
	const char *node = arguments->options[OPTION_NODE];
	struct check check;

	for (int i = 0; i < OPTION_COUNT; i++)
		if (!arguments->options[i] == (i == OPTION_NODE))
			return false;
	command_load_check(&(struct arguments){ 0 }, &check, IGNORED);
	bool is_another = strcmp(node, check.node) != 0 && strcmp(node, check.host) != 0;

	check_close(&check);
	return is_another;
}

static int run(const struct arguments *arguments)
{
	if (arguments->operand)
		return explain_operand(arguments);
	if (names_another_node(arguments))
		return explain_published(arguments, arguments->options[OPTION_NODE]);
	return command_with_check(arguments, explain_node);
}

const struct command explain_command = {
	.name = "explain",
	.operand = "CODE|NODES",
	.summary = "give a finding's likely causes, what to run next, and the cure",
	.details =
		"Gives the likely causes of a finding, the commands to run next, and the cure. CODE may be a\n"
		"whole drain reason. For NODES, explains the faults that they have published, with a repair "
		"ticket\n"
		"for each, and gives each node's week and what happens next. With neither, checks this node and\n"
		"explains its faults and its drain; root also gets the card's slot and serial number.\n",
	.print_operands = print_codes,
	.examples = "  ib-check explain\n"
		    "  ib-check explain narrow\n"
		    "  ib-check explain n1\n"
		    "  ib-check explain \"$(sinfo -h -n n1 -o %E)\"\n",
	.options = TAKES(DEEP) | TAKES_NODE_OPTIONS,
	.reads_details = true,
	.run = run,
};
