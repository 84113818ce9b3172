#pragma once

#include <stdio.h>

#include "rules/sweep.h"

/* Prints a judged subnet for Graphviz, with the bad links in red. Fails only for lack of memory. */
int fabric_dot_print(const struct sweep_verdict *verdict, FILE *out, struct error *error);
