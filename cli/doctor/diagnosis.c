#include "cli/doctor/diagnosis.h"

#include <stdarg.h>
#include <string.h>

#include "cli/common/json_out.h"
#include "util/macros.h"
#include "util/text.h"

#define SEVERITY_WIDTH 8
#define TOPIC_WIDTH 12

/* Remarks quote a site's files, which may hold anything. */
void diagnosis_add(struct diagnosis *diagnosis, const char *topic, enum severity severity, const char *format, ...)
{
	va_list args;

	diagnosis->count = MIN(diagnosis->count + 1, MAX_REMARKS);
	struct remark *remark = &diagnosis->remarks[diagnosis->count - 1];

	*remark = (struct remark){ .topic = topic, .severity = severity };
	va_start(args, format);
	text_format_clean(remark->message, sizeof(remark->message), format, args);
	va_end(args);
}

void diagnosis_advise(struct diagnosis *diagnosis, const char *line, const char *format, ...)
{
	struct remark *remark = &diagnosis->remarks[diagnosis->count - 1];
	va_list args;

	text_clean(remark->line, sizeof(remark->line), line);
	va_start(args, format);
	text_format_clean(remark->action, sizeof(remark->action), format, args);
	va_end(args);
}

enum severity diagnosis_verdict(const struct diagnosis *diagnosis)
{
	enum severity worst = SEVERITY_INFO;

	for (unsigned i = 0; i < diagnosis->count; i++)
		worst = MAX(worst, diagnosis->remarks[i].severity);
	return worst;
}

static const char *severity_name(const struct remark *remark)
{
	return remark->severity == SEVERITY_OFF ? "ok" : code_severity_name(remark->severity);
}

static void print_remark(const struct remark *remark, const struct painter *painter)
{
	const int indent = SEVERITY_WIDTH + TOPIC_WIDTH;

	paint_severity(painter, remark->severity, severity_name(remark));
	fprintf(painter->out, "%*s%-*s%s\n", SEVERITY_WIDTH - (int)strlen(severity_name(remark)), "", TOPIC_WIDTH,
		remark->topic, remark->message);
	if (remark->action[0])
		fprintf(painter->out, "%*s%s%s\n", indent, "", remark->action, remark->line[0] ? ":" : ".");
	if (remark->line[0]) {
		fprintf(painter->out, "%*s", indent + 4, "");
		paint_bold(painter, remark->line);
		fputc('\n', painter->out);
	}
}

void diagnosis_print(const struct diagnosis *diagnosis, const struct painter *painter)
{
	unsigned problems = 0;

	for (unsigned i = 0; i < diagnosis->count; i++) {
		print_remark(&diagnosis->remarks[i], painter);
		problems += diagnosis->remarks[i].severity > SEVERITY_INFO;
	}
	if (problems == 0)
		fputs("\nib-check is set up well on this host.\n", painter->out);
	else
		fprintf(painter->out,
			"\n%u thing%s to see to. After a change to Slurm's files, run \"scontrol reconfigure\".\n",
			problems, problems == 1 ? "" : "s");
}

void diagnosis_print_json(const struct diagnosis *diagnosis, FILE *out)
{
	struct json_object *root = json_out_start();

	json_out_text(root, "verdict", code_verdict_name(diagnosis_verdict(diagnosis)));
	struct json_object *checks = json_out_array(root, "checks");

	for (const struct remark *remark = diagnosis->remarks; remark < diagnosis->remarks + diagnosis->count;
	     remark++) {
		struct json_object *item = json_out_item(checks);

		json_out_text(item, "topic", remark->topic);
		json_out_text(item, "severity", severity_name(remark));
		json_out_text(item, "message", remark->message);
		json_out_text(item, "action", remark->action);
		json_out_text(item, "line", remark->line);
	}
	json_out_finish(root, out);
}
