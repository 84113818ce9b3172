/*
 * The drain state is kept twice. The copy in the run folder is the working one, so that drains are still lifted
 * when the disk is full; the copy in the state folder carries it over a reboot.
 */
#pragma once

#include "model/drain_state.h"
#include "store/format.h"

extern const struct format drain_state_file_format;

/* Always gives a drain state: a new one if there is none, whose hold is OWNER_UNKNOWN if one may have been lost. */
void drain_state_file_load(struct drain_state *drain_state);

/* Fails only if the working copy cannot be written. */
int drain_state_file_save(const struct drain_state *drain_state, struct error *error);
