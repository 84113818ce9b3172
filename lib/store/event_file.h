#pragma once

#include "model/event_log.h"
#include "store/format.h"

extern const struct format event_file_format;

/* Always gives a log: an empty one if there is none that can be read. */
void event_file_load(struct event_log *log);

/* Locks and loads the log, for a change. Returns the lock, or -1. No controller call may be made under it. */
int event_file_begin(struct event_log *log, struct error *error);

/* Saves the log if it has changed, and lets the lock go. */
int event_file_commit(int lock, const struct event_log *log, struct error *error);

int event_file_remove(struct error *error);

/*
 * Where the log cannot be written, it no longer knows what a node's comment holds. The run folder then keeps that
 * doubt, or a note could outlast its fault for ever.
 */
void event_file_set_doubt(const char *node, bool is_in_doubt);
bool event_file_has_doubt(const char *node);
