/* Sets of nodes, written as Slurm's hostlists. NULL is an empty one. */
#pragma once

#include <stdbool.h>

#include "model/node_table.h"

bool node_set_has(const char *set, const char *node);
bool node_set_is_within(const char *set, const char *other);

/* The caller frees what these return. It is NULL only for lack of memory. */
char *node_set_join(const char *set, const char *other);
char *node_set_without(const char *set, const char *other);
char *node_set_select(const struct node_table *table, bool (*is_wanted)(const struct slurm_node *node));

/* Adds each candidate that is in `list`, which is from hostlist_parse(). The set stays NULL while it is empty. */
void node_set_add_matching(char **set, const char *candidates, const char *list);
