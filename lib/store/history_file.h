#pragma once

#include "model/history.h"
#include "store/format.h"

extern const struct format history_file_format;

/* Replaces what the history holds. Unless the result is LOAD_OK, it is left empty. */
enum load history_file_load(const char *folder, struct history *history, struct error *error);
int history_file_save(const char *folder, const struct history *history, struct error *error);

/* Keeps a damaged file for an admin to look at, in the place of any earlier one, and adds that to the error. */
void history_file_set_aside(const char *folder, struct error *error);
