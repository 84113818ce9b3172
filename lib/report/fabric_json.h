#pragma once

#include <stdio.h>

#include "rules/sweep.h"

/* Prints a judged subnet as one line of JSON. */
void fabric_json_print(const struct sweep_verdict *verdict, FILE *out);
