/*
 * The history lies in the state folder. While that cannot take it, as on a full disk, a spare copy in the run
 * folder stands in for it, so that drains are still made and lifted.
 */
#pragma once

#include "model/history.h"
#include "state/format.h"

extern const struct format history_file_format;

/* Loads the spare copy if there is one. Even then, the result says whether the state folder's file is usable. */
enum load history_file_load(const char *folder, struct history *history, struct error *error);

/* Changes with each save, and so tells whether what was loaded is still up to date. */
uint32_t history_file_version(const char *folder);

int history_file_save(const char *folder, const struct history *history, struct error *error);

/* Fails, leaving the error as it is, for any folder but the node's own. */
int history_file_save_spare(const char *folder, const struct history *history, struct error *error);

/* Keeps a damaged file for an admin to look at, in the place of any earlier one, and adds that to the error. */
void history_file_set_aside(const char *folder, struct error *error);

/* In history_upgrade.c: reads a "loss" line of release 0.1.0, which belongs to the adapter's last port. */
void history_upgrade_loss(struct line *line, const struct adapter_memory *adapter, struct history *history);

/* Takes in that release's other files, if there are any, and skips damaged ones. */
void history_upgrade(const char *folder, struct history *history);

/* Removes them, once the history that has taken them in is saved. */
void history_upgrade_finish(const char *folder);
