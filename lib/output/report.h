/* One check of one node, as every kind of report takes it. */
#pragma once

#include <stdio.h>

#include "model/history.h"
#include "output/paint.h"
#include "steer/node.h"

struct report {
	const struct snapshot *snapshot;
	const struct verdict *verdict;
	const struct steering *steering;
	const struct record *record;
	const char *host; /* whose ports they are, which --node does not change */
	bool has_bad_config;
};

/* The exit status that stands for a verdict: 0 ok, 1 warn, 2 fail, 3 unknown. */
int report_exit_status(enum severity severity);

/* Prints a check for a person: a row for each port, and then the verdict. */
void node_table_print(const struct report *report, const struct painter *painter);

/* Prints a check as one line of JSON. */
void node_json_print(const struct report *report, FILE *out);

/* Replaces a Prometheus text file, as node_exporter's textfile collector reads them, with this check. */
int metrics_save(const struct report *report, struct history *history, const char *path, struct error *error);
