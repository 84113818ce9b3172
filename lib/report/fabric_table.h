#pragma once

#include "report/paint.h"
#include "rules/sweep.h"

/* Prints a judged subnet for people: what it holds, a line for each bad link, the counters that rose, a verdict. */
void fabric_table_print(const struct sweep_verdict *verdict, const struct painter *painter);
