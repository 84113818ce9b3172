/*
 * The history lies in the state folder. While that cannot take it, as on a full disk, a spare copy in the run
 * folder stands in for it, so that drains are still made and lifted.
 */
#pragma once

#include "model/history.h"
#include "state/format.h"

extern const struct format history_file_format;

/* Replaces what the history holds with what can be had. The result is about the file in the state folder. */
enum load history_file_load(const char *folder, struct history *history, struct error *error);

/* Changes with each save, and so tells whether what was loaded is still up to date. */
uint32_t history_file_version(const char *folder);

int history_file_save(const char *folder, const struct history *history, struct error *error);

/* Fails, leaving the error as it is, for any folder but the node's own. */
int history_file_save_spare(const char *folder, const struct history *history, struct error *error);

/* Keeps a damaged file for an admin to look at, in the place of any earlier one, and adds that to the error. */
void history_file_set_aside(const char *folder, struct error *error);
