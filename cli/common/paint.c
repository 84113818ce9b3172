#include "cli/common/paint.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/text.h"

struct painter paint_for(FILE *out)
{
	const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
	bool refused = (no_colour && no_colour[0]) || (terminal && strcmp(terminal, "dumb") == 0);

	return (struct painter){ .out = out, .colour = !refused && isatty(fileno(out)) };
}

static void paint(const struct painter *painter, const char *style, const char *text)
{
	if (painter->colour)
		fprintf(painter->out, "\033[%sm%s\033[0m", style, text);
	else
		fputs(text, painter->out);
}

void paint_bold(const struct painter *painter, const char *text)
{
	paint(painter, "1", text);
}

void paint_severity(const struct painter *painter, enum severity severity, const char *text)
{
	static const char *const styles[] = {
		[SEVERITY_OFF] = "32",	   [SEVERITY_INFO] = "36",   [SEVERITY_WARN] = "33",
		[SEVERITY_UNKNOWN] = "35", [SEVERITY_FAIL] = "1;31",
	};

	paint(painter, styles[severity], text);
}

void paint_verdict(const struct painter *painter, enum severity severity)
{
	paint_severity(painter, severity == SEVERITY_INFO ? SEVERITY_OFF : severity, code_verdict_name(severity));
}

void paint_finding(const struct painter *painter, enum severity severity, enum code code)
{
	struct phrase label;

	text_format(label.text, sizeof(label.text), "%s: %s", code_severity_name(severity), code_table[code].name);
	paint_severity(painter, severity, label.text);
}
