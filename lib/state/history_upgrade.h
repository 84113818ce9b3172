/*
 * Release 0.1.0 had link losses both under their ports in `history` and in `events`, and each node's drains in a
 * `ledger` or a `ledger.NODE`. This takes them all into the one history.
 */
#pragma once

#include "model/history.h"
#include "state/format.h"

/* Reads a "loss" line of such a history, which follows its port's. */
void history_upgrade_loss(struct line *line, struct history *history);

/* Takes in the other files, if there are any. One that is damaged counts as none, as it did. */
void history_upgrade(const char *folder, struct history *history);

/* Removes them, once the history that has taken them in is saved. */
void history_upgrade_finish(const char *folder);
