/* The check's stages that read and write the node's history. */
#pragma once

#include "check/check.h"

/* Loads it, or starts an empty one. Only a check that has the probe lock may write it back. */
void node_history_load(struct check *check, bool has_lock);

/* Takes the snapshot into it, and saves it. */
void node_history_update(struct check *check);
void node_history_save(struct check *check);

/* These change the stored history between two probes, and return what history_forget() does, 0, or -1. */
int node_history_forget(struct check *check, const char *name, struct error *error);
int node_history_forgive(struct check *check, struct error *error);
