/*
 * The drain state is kept twice. The copy in the run folder is the working one, so that drains are still lifted
 * when the disk is full; the copy in the state folder carries it over a reboot. Where several slurmd share a host,
 * the first node to save has the file `ledger`, and each other one has `ledger.NODE`.
 */
#pragma once

#include "model/drain_state.h"
#include "store/format.h"

extern const struct format drain_state_file_format;

/*
 * Always gives that node's drain state, whose owner is OWNER_UNKNOWN if a drain may have been forgotten. Returns
 * whether it is the working copy, which the first save after a boot makes.
 */
bool drain_state_file_read(const char *node, struct drain_state *drain_state);

/* Fails only if the working copy cannot be written. */
int drain_state_file_save(const struct drain_state *drain_state, struct error *error);
