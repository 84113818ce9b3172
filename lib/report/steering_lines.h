/* What steering does on a node, in sentences for the end of its table. */
#pragma once

#include "report/report.h"

void steering_lines_print(const struct report *report, FILE *out);
