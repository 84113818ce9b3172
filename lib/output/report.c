#include "output/report.h"

int report_exit_status(enum severity severity)
{
	static const int statuses[] = { [SEVERITY_WARN] = 1, [SEVERITY_FAIL] = 2, [SEVERITY_UNKNOWN] = 3 };

	return statuses[severity];
}
