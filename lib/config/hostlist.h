/*
 * The hostlists of NodeName=, in any letter case. libslurm is not asked: 22.05 takes "gpu[01-" silently, every
 * release expands "a[1-9999]b[1-9999]", and merely to load it would add a tenth to each job start.
 */
#pragma once

#include <stdbool.h>

#include "util/error.h"

#define HOSTLIST_MAX_HOSTS 1000000

/* Puts a list into the form that hostlist_has() takes, in place. Fails if it is not well formed, or too long. */
int hostlist_parse(char *list, struct error *error);

bool hostlist_has(const char *list, const char *node);
