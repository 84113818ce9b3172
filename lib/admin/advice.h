/* What to do about a finding, from the table of codes. */
#pragma once

#include "model/verdict.h"
#include "report/paint.h"

/* What the advice's commands are to name. An empty member leaves its placeholder standing. */
struct culprit {
	char device[NAME_SIZE];
	char port[NAME_SIZE];
	char address[PCI_SIZE];
};

/* `subject` is as in a finding or a drain reason: a port, a device, a PCI address or "node". `pci` may be NULL. */
struct culprit advice_culprit(const char *subject, const char *pci);

void advice_print(enum code code, const struct culprit *culprit, const struct painter *painter);

/* Prints each code with its default severity and its meaning. */
void advice_print_codes(const struct painter *painter);
