/*
 * The hostlists of NodeName=, in any letter case. libslurm is not asked: 22.05 takes "gpu[01-" silently, every
 * release expands "a[1-9999]b[1-9999]", and merely to load it would add a tenth to each job start.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "util/error.h"

#define HOSTLIST_MAX_HOSTS 1000000

/* Puts a list into the form that hostlist_has() takes, in place. Fails if it is not well formed, or too long. */
int hostlist_parse(char *list, struct error *error);

bool hostlist_has(const char *list, const char *node);

/* An index of many hostlists, so that a look-up for one node need not try them all. All zero is an empty one. */
struct hostlist_index {
	struct hostlist_part *parts;
	unsigned *buckets; /* the first part in each, counted from 1 */
	unsigned count;
};

/* Adds a parsed list, which must outlive the index. NULL has every name. Returns false if memory ran out. */
bool hostlist_index_add(struct hostlist_index *index, const char *list, unsigned id);

/* Returns the sorted ids of the lists that have the node, for the caller to free; NULL for lack of memory. */
unsigned *hostlist_index_find(const struct hostlist_index *index, const char *node, size_t *count);

void hostlist_index_free(struct hostlist_index *index);
