/* Hostlists, numbers and dates, as the commands word them. */
#pragma once

#include <stddef.h>

#include "util/text.h"

/* "1 node", "12 nodes". The noun is a singular that takes -s, or -es after "s" and "ch". */
struct phrase wording_count(size_t count, const char *noun);

/* Adds a word to a comma-separated list, unless the list has it. */
void wording_add_once(char *list, size_t size, const char *word);

/* "Dec 24 22:13", in local time. */
struct phrase wording_date(int64_t time);

/* "Dec 24 22:01 to 22:13", with the second date only if it differs. */
struct phrase wording_period(int64_t from, int64_t to);

/* "3h", from seconds. Another host's clock may be ahead of ours, so less than none is "0s". */
struct phrase wording_age(int64_t seconds);

/* libslurm takes no range of more hosts. */
#define NODE_LIST_MAX_NAMES 65536

/* Sorts the names and returns them as a hostlist, "n[1-4,7]", for the caller to free. */
char *node_list_format(const char **names, size_t count);

/* How many different names a hostlist has. */
size_t node_list_count(const char *text);
