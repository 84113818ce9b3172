/* What to do about a finding, from the table of codes. */
#pragma once

#include "cli/common/paint.h"
#include "model/verdict.h"

/* What the advice's commands are to name. An empty member leaves its placeholder as it is. */
struct advice_target {
	char device[NAME_SIZE];
	char port[NAME_SIZE];
	char address[PCI_SIZE];
	char netdev[NETDEV_SIZE];
	const char *fabric; /* commands for other kinds are left out; NULL if it is not known */
};

/* Whether a name can stand as it is in a shell's command, or in a line of the config. */
bool advice_is_plain(const char *name);

/* `subject` is as in a finding or a drain reason: a port, a device, a PCI address or "node". `pci` may be NULL. */
struct advice_target advice_target(const char *subject, const char *pci);
struct advice_target advice_target_of(const struct finding *finding);

void advice_print(enum code code, const struct advice_target *target, FILE *out);

/* Prints each code with its default severity and its meaning. */
void advice_print_codes(FILE *out);
