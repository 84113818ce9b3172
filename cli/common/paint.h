/* Colour for terminals, unless NO_COLOR is set or TERM is dumb. Words always carry the meaning too. */
#pragma once

#include <stdio.h>

#include "model/code.h"

void paint_bold(FILE *out, const char *text);

/* In the colour of a severity; SEVERITY_OFF is all well, and green. */
void paint_severity(FILE *out, enum severity severity, const char *text);

/* Prints "ok", "warn", "unknown" or "fail". */
void paint_verdict(FILE *out, enum severity severity);

/* Prints "warn: narrow". */
void paint_finding(FILE *out, enum severity severity, enum code code);
