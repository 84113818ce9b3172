#include "report/report.h"

int report_exit_status(enum severity severity)
{
	static const int statuses[] = { [SEVERITY_WARN] = 1, [SEVERITY_FAIL] = 2, [SEVERITY_UNKNOWN] = 3 };

	return statuses[severity];
}

void report_reason(const struct verdict *verdict, char reason[REASON_SIZE])
{
	char summary[SUMMARY_SIZE];

	reason_summarize(summary, &verdict->findings[0]);
	reason_compose(reason, summary,
		       verdict_has(verdict, CODE_ERRORS, SEVERITY_FAIL) ? RESUME_BY_HAND_ERRORS
									: RESUME_WHEN_CLEAN);
}
