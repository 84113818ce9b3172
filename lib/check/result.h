/* One check of one node, as the table, the JSON and the metrics take it. */
#pragma once

#include "model/history.h"
#include "steer/node.h"

struct check_result {
	const struct snapshot *snapshot;
	const struct verdict *verdict;
	const struct steering *steering;
	const struct record *record;
	const char *host; /* whose ports they are, which --node does not change */
	bool has_bad_config;
};

/* The exit status that stands for a verdict: 0 ok, 1 warn, 2 fail, 3 unknown. */
static inline int result_exit_status(enum severity severity)
{
	static const int statuses[] = { [SEVERITY_WARN] = 1, [SEVERITY_FAIL] = 2, [SEVERITY_UNKNOWN] = 3 };

	return statuses[severity];
}

/* Replaces a Prometheus text file, as node_exporter's textfile collector reads them, with this check. */
int metrics_save(const struct check_result *checked, struct history *history, const char *path,
		 struct error *error);
