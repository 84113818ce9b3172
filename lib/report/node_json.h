#pragma once

#include <stdio.h>

#include "report/report.h"

/* Prints a check as one line of JSON. */
void node_json_print(const struct report *report, FILE *out);
