#include "util/log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include "util/text.h"

static char subject[320];

void log_open(const char *node, uint32_t job)
{
	text_format(subject, sizeof(subject), "node %s", node ? node : "?");
	if (job)
		text_append(subject, sizeof(subject), ", job %" PRIu32, job);
	openlog("ib-check", LOG_PID, LOG_DAEMON);
}

void log_open_for_slurm(void)
{
	log_open(getenv("SLURMD_NODENAME"), text_id(getenv("SLURM_JOB_ID")));
}

void log_line(int priority, const char *format, ...)
{
	char line[1024];
	va_list args;

	va_start(args, format);
	text_format_clean(line, sizeof(line), format, args);
	va_end(args);
	syslog(priority, "%s: %s", subject, line);
}

void log_failure(const char *text)
{
	log_line(LOG_ERR, "%s", text);
}
