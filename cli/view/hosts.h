/* A set of nodes that is gathered to be shown as a hostlist. All zero is an empty one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

struct hosts {
	const char **names; /* which must outlive it */
	size_t count;	    /* a name counts as often as it was added, until hosts_finish() */
	char *list;
	bool out_of_memory;
};

void hosts_add(struct hosts *hosts, const char *name);

/* Drops repeated names, and sets the list. Returns false if memory ran out, now or before. */
bool hosts_finish(struct hosts *hosts);
void hosts_free(struct hosts *hosts);

/*
 * Prints a hostlist. Unless it is to be whole, one that would fill lines ends in "...". Returns whether it was cut.
 */
bool hosts_print_list(const char *list, bool whole, FILE *out);
