/* A subnet in the text format of ibnetdiscover. */
#pragma once

#include <stdio.h>

#include "cli/fabric/subnet.h"
#include "util/error.h"

#define TOPOLOGY_MAX_MIB 64 /* a real subnet takes 200 bytes a link */

void topology_write(const struct subnet *subnet, FILE *out);

/* Fills an empty subnet with the nodes and links of a file, but with no state of a port. Fails as `FILE:LINE:
 * cause`. */
int topology_read(struct subnet *subnet, const char *path, struct error *error);

/* The same for a terminated text, which is overwritten. */
int topology_parse(struct subnet *subnet, const char *path, char *text, size_t length, struct error *error);
