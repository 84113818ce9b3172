#pragma once

#include <stdio.h>

#include "rules/triage.h"

/* Prints a judged subnet as one line of JSON. */
void fabric_json_print(const struct triage *triage, FILE *out);
