/* How a subnet's cabling differs from its file. Pure; the two must have been matched. */
#pragma once

#include "cli/fabric/sweep_rules.h"

/*
 * Each judges one port of its subnet, and returns whether there is a fault. Port 0 stands for a switch. A link is
 * judged where it is now, and only one that is nowhere by the file's port.
 */
bool cabling_judge_present(const struct subnet_port *port, struct fault *fault);
bool cabling_judge_expected(const struct subnet_port *port, struct fault *fault);

/* Applies the config of the fault's host. Returns whether anything is left of the fault. */
bool cabling_apply_config(struct fault *fault, const struct config *config);

/* Counts what is no fault. Returns false if memory ran out. */
bool cabling_summarize(const struct subnet *expected, const struct subnet *present,
		       struct cabling_summary *summary);
