#pragma once

#include <stddef.h>

/* libslurm takes no range of more hosts. */
#define NODE_LIST_MAX_NAMES 65536

/* Sorts the names and returns them as a hostlist, "n[1-4,7]", for the caller to free; NULL if memory ran out. */
char *node_list_format(const char **names, size_t count);

/* How many different names a hostlist has. */
size_t node_list_count(const char *text);
