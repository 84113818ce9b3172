#pragma once

#include "check/result.h"
#include "cli/common/paint.h"

/* Prints a check for a person: a row for each port, and then the verdict. */
void node_table_print(const struct check_result *checked, FILE *out);

/* Prints a check as one line of JSON. */
void node_json_print(const struct check_result *checked, FILE *out);
