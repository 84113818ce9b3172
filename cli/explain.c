#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "admin/advice.h"
#include "admin/repair.h"
#include "command.h"

#define BLANKS " \t\r\n"

/* Takes "narrow", or as much of a drain reason as was pasted. */
static int explain_code(const char *operand)
{
	struct painter painter = paint_for(stdout);
	char text[REASON_SIZE], *rest = text;
	struct error error;

	text_copy(text, sizeof(text), operand + strspn(operand, BLANKS));
	if (strncasecmp(rest, "ib:", strlen("ib:")) == 0)
		rest += strlen("ib:");
	const char *name = strsep(&rest, BLANKS ":"), *subject = strsep(&rest, BLANKS);
	int code = code_parse(name, &error);

	if (code < 0)
		return command_fail("%s", error.text);

	/* `sinfo -R` cuts a reason short, so a subject with nothing after it may be part of another's name. */
	struct advice_target target = advice_target(rest ? subject : "", NULL);
	advice_print(code, &target, &painter);
	return EXIT_SUCCESS;
}

static void explain_findings(const struct verdict *verdict, const struct finding *worst,
			     const struct painter *painter)
{
	struct advice_target target = advice_target_of(worst);

	putchar('\n');
	for_each_finding(finding, verdict) {
		if (finding->code != worst->code)
			continue;
		paint_severity(painter, finding->severity, code_severity_name(finding->severity));
		printf(": %s %s\n", verdict_subject(finding->subject), finding->message);
	}
	advice_print(worst->code, &target, painter);
}

static int explain_node(const struct check *check, const struct arguments *arguments)
{
	struct painter painter = paint_for(stdout);
	bool explained[CODE_COUNT] = { false };

	printf("%s: ", check->node);
	paint_verdict(&painter, check->verdict->severity);
	putchar('\n');
	if (check->verdict->finding_count == 0) {
		puts("\nThere is no finding to explain. \"ib-check explain CODE\" explains any of these:");
		advice_print_codes(&painter);
	}
	for_each_finding(finding, check->verdict) {
		if (!explained[finding->code])
			explain_findings(check->verdict, finding, &painter);
		explained[finding->code] = true;
	}
	repair_print_tickets(check, &painter);
	return EXIT_SUCCESS;
}

static void print_codes(void)
{
	struct painter painter = paint_for(stdout);

	puts("Codes:");
	advice_print_codes(&painter);
	putchar('\n');
}

static int run(const struct arguments *arguments)
{
	return arguments->operand ? explain_code(arguments->operand) : command_with_check(arguments, explain_node);
}

const struct command explain_command = {
	.name = "explain",
	.operand = "CODE",
	.summary = "give a finding's likely causes, what to run next, and the cure",
	.details = "Gives the likely causes of a finding, the commands to run next, and the cure. CODE may be a\n"
		   "whole drain reason. With none, checks this node, explains what it finds, and tells a\n"
		   "technician where the card and its cable are; root also gets the serial number.\n",
	.print_operands = print_codes,
	.examples = "  ib-check explain\n"
		    "  ib-check explain narrow\n"
		    "  ib-check explain \"$(sinfo -h -n n1 -o %E)\"\n",
	.options = TAKES(DEEP) | TAKES_NODE_OPTIONS,
	.reads_details = true,
	.run = run,
};
