/* Colour for terminals. Words always carry the meaning too. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "model/code.h"

struct painter {
	FILE *out;
	bool colour;
};

/* Colours only a terminal, and not if NO_COLOR is set or TERM is dumb. */
struct painter paint_for(FILE *out);

void paint_bold(const struct painter *painter, const char *text);

/* In the colour of a severity; SEVERITY_OFF is all well, and green. */
void paint_severity(const struct painter *painter, enum severity severity, const char *text);

/* Prints "ok", "warn", "unknown" or "fail". */
void paint_verdict(const struct painter *painter, enum severity severity);

/* Prints "warn: narrow". */
void paint_finding(const struct painter *painter, enum severity severity, enum code code);
