/* The repair ticket: where a technician finds the card and the cable that a finding is about. */
#pragma once

#include "check/check.h"
#include "model/reason.h"

/*
 * Prints a ticket for each card or port that has a finding worth a visit. The check should have read the details.
 */
void repair_print_tickets(const struct check *check, const struct painter *painter);

/* The same for one finding, from what its node has published. Returns whether it is worth a visit. */
bool repair_print_published(const char *host, const struct node_finding *finding, const struct painter *painter);
