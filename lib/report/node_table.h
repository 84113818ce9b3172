#pragma once

#include "report/paint.h"
#include "report/report.h"

/* Prints a check for a person: a row for each port, and then the verdict. */
void node_table_print(const struct report *report, const struct painter *painter);
