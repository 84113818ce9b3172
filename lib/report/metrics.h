#pragma once

#include "report/report.h"

/* Replaces a Prometheus text file, as node_exporter's textfile collector reads them, with this check. */
int metrics_save(const struct report *report, const char *path, struct error *error);
