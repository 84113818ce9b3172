/* One check of one node, as every kind of report takes it. */
#pragma once

#include "steer/node.h"

struct report {
	const char *node;
	const struct snapshot *snapshot;
	const struct verdict *verdict;
	const struct steering *steering;
};

/* The exit status that stands for a verdict: 0 ok, 1 warn, 2 fail, 3 unknown. */
int report_exit_status(enum severity severity);

/* Writes the drain reason that a failing verdict would give. */
void report_reason(const struct verdict *verdict, char reason[REASON_SIZE]);
