#pragma once

#include <stdio.h>

#include "rules/triage.h"

/* Prints a judged subnet for Graphviz, with the bad links in red. Fails only for lack of memory. */
int fabric_dot_print(const struct triage *triage, FILE *out, struct error *error);
