/* Entries that the probe's threads leave in shared memory, so that they outlast a probe that is abandoned. */
#pragma once

#include "cli/capture/tree.h"
#include "util/error.h"

struct journal;

/* Returns NULL if there is no memory. */
struct journal *journal_open(void);
void journal_close(struct journal *journal);

/* Takes no lock, which a thread could die holding. */
void journal_add(struct journal *journal, enum entry_kind kind, const char *path, const void *bytes, size_t length);

/* Adds its entries to the tree. Fails if some did not fit. */
int journal_read(const struct journal *journal, struct tree *tree, struct error *error);
