/* A capture as a tar archive. The only user of libarchive. */
#pragma once

#include <stdio.h>

#include "cli/capture/tree.h"
#include "util/error.h"

/* Writes a settled tree, compressed if the name ends as such files do. */
int tar_write(const struct tree *tree, const char *name, FILE *out, struct error *error);

/*
 * Reads an archive into an empty tree, to be freed even on failure. It may be a stranger's, so it is refused unless
 * it is whole, within the limits, and has only folders, files and links that stay inside.
 */
int tar_read(const char *file, struct tree *tree, struct error *error);

/* Writes what was read from the file into a folder. It writes through no link, so the folder's path must have none.
 */
int tar_unpack(const struct tree *tree, const char *file, const char *folder, struct error *error);
