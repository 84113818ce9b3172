#include "cli/common/paint.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/text.h"

static void paint(FILE *out, const char *style, const char *text)
{
	const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
	bool refused = (no_colour && no_colour[0]) || (terminal && strcmp(terminal, "dumb") == 0);

	if (!refused && isatty(fileno(out)))
		fprintf(out, "\033[%sm%s\033[0m", style, text);
	else
		fputs(text, out);
}

void paint_bold(FILE *out, const char *text)
{
	paint(out, "1", text);
}

void paint_severity(FILE *out, enum severity severity, const char *text)
{
	static const char *const styles[] = {
		[SEVERITY_OFF] = "32",	   [SEVERITY_INFO] = "36",   [SEVERITY_WARN] = "33",
		[SEVERITY_UNKNOWN] = "35", [SEVERITY_FAIL] = "1;31",
	};

	paint(out, styles[severity], text);
}

void paint_verdict(FILE *out, enum severity severity)
{
	paint_severity(out, severity == SEVERITY_INFO ? SEVERITY_OFF : severity, code_verdict_name(severity));
}

void paint_finding(FILE *out, enum severity severity, enum code code)
{
	paint_severity(out, severity,
		       text_phrase("%s: %s", code_severity_names[severity], code_table[code].name).text);
}
