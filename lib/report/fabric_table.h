#pragma once

#include "report/paint.h"
#include "rules/triage.h"

/* Prints a judged subnet for people: what it holds, a line for each bad link, the counters that rose, a verdict. */
void fabric_table_print(const struct triage *triage, const struct painter *painter);
