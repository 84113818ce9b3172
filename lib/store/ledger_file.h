/*
 * The ledger is kept twice. The copy in the run folder is the working one, so that drains are still lifted when the
 * disk is full; the copy in the state folder carries it over a reboot.
 */
#pragma once

#include "model/ledger.h"
#include "store/format.h"

extern const struct format ledger_file_format;

/* Always gives a ledger: a new one if there is none, whose hold is HOLD_UNKNOWN if one may have been lost. */
void ledger_file_load(struct ledger *ledger);

/* Fails only if the working copy cannot be written. */
int ledger_file_save(const struct ledger *ledger, struct error *error);
