#include "report/metrics.h"

int metrics_save(const struct report *report, const char *path, struct error *error)
{
	return error_set(error, "Metrics= is not built yet");
}
