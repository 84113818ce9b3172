/* The hostlists of NodeName=, in any letter case. */
#pragma once

#include <stdbool.h>

#include "util/error.h"

#define HOSTLIST_MAX_HOSTS 1000000

struct hostlist;

/* Returns NULL for a list that is not well formed or is too long. Removes the blanks from the text. */
struct hostlist *hostlist_parse(char *text, struct error *error);
void hostlist_free(struct hostlist *list);

bool hostlist_has(struct hostlist *list, const char *node);
