/* Prints doctor's remarks. They quote a site's files, which may contain anything, so all are cleaned. */
#include "cli/doctor/doctor.h"

#include <string.h>

#include "check/result.h"
#include "cli/view/wording.h"

#define SEVERITY_WIDTH 8
#define TOPIC_WIDTH 12
#define INDENT (SEVERITY_WIDTH + TOPIC_WIDTH)
#define REMARK_TEXT_SIZE 640

struct diagnosis diagnosis_start(bool as_json)
{
	struct diagnosis diagnosis = { .worst = SEVERITY_INFO };

	if (as_json) {
		diagnosis.root = json_out_start();
		json_out_text(diagnosis.root, "verdict", NULL); /* keeps its place */
		diagnosis.checks = json_out_array(diagnosis.root, "checks");
	}
	return diagnosis;
}

void diagnosis_add(struct diagnosis *diagnosis, const char *topic, enum severity severity, const char *format, ...)
{
	const char *name = severity == OK ? "ok" : code_severity_names[severity];
	char message[REMARK_TEXT_SIZE];
	va_list args;

	va_start(args, format);
	text_format_clean(message, sizeof(message), format, args);
	va_end(args);
	diagnosis->worst = MAX(diagnosis->worst, severity);
	diagnosis->problems += severity > SEVERITY_INFO;
	if (diagnosis->root) {
		diagnosis->last = json_out_item(diagnosis->checks);
		json_out_text(diagnosis->last, "topic", topic);
		json_out_text(diagnosis->last, "severity", name);
		json_out_text(diagnosis->last, "message", message);
		json_out_text(diagnosis->last, "action", NULL);
		json_out_text(diagnosis->last, "line", NULL);
	} else {
		paint_severity(stdout, severity, name);
		printf("%*s%-*s%s\n", SEVERITY_WIDTH - (int)strlen(name), "", TOPIC_WIDTH, topic, message);
	}
}

void diagnosis_advise(struct diagnosis *diagnosis, const char *line, const char *format, ...)
{
	char action[REMARK_TEXT_SIZE], clean_line[REMARK_TEXT_SIZE];
	va_list args;

	va_start(args, format);
	text_format_clean(action, sizeof(action), format, args);
	va_end(args);
	text_clean(clean_line, sizeof(clean_line), line);
	if (diagnosis->root) {
		json_out_text(diagnosis->last, "action", action);
		json_out_text(diagnosis->last, "line", clean_line);
	} else if (line[0]) {
		printf("%*s%s:\n%*s", INDENT, "", action, INDENT + 4, "");
		paint_bold(stdout, clean_line);
		putchar('\n');
	} else {
		printf("%*s%s.\n", INDENT, "", action);
	}
}

int diagnosis_finish(struct diagnosis *diagnosis)
{
	if (diagnosis->root) {
		json_out_text(diagnosis->root, "verdict", code_verdict_name(diagnosis->worst));
		json_out_finish(diagnosis->root, stdout);
	} else if (diagnosis->problems) {
		printf("\n%s to see to. After a change to Slurm's files, run \"scontrol reconfigure\".\n",
		       wording_count(diagnosis->problems, "thing").text);
	} else {
		puts("\nib-check is set up well on this host.");
	}
	return result_exit_status(diagnosis->worst);
}
