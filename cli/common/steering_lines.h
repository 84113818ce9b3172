/* What steering does on a node, in sentences for the end of its table. */
#pragma once

#include "output/report.h"

void steering_lines_print(const struct report *report, FILE *out);
