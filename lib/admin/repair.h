/* The repair ticket: where a technician finds the card and the cable that a finding is about. */
#pragma once

#include "check/check.h"

/*
 * Prints a ticket for each card or port that has a finding worth a visit. The check should have read the details.
 */
void repair_print_tickets(const struct check *check, const struct painter *painter);
