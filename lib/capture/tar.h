/* A capture as a tar archive. The only user of libarchive. */
#pragma once

#include <stdio.h>

#include "capture/tree.h"
#include "util/file.h"

/* Writes a settled tree, compressed if the name ends as such files do. */
int tar_write(const struct tree *tree, const char *name, FILE *out, struct error *error);

/*
 * Unpacks an archive into a new folder under TMPDIR. It may be a stranger's, so it is refused if it has anything
 * but folders, files and links that stay inside. On failure nothing is left.
 */
int tar_unpack(const char *file, struct path *folder, struct error *error);
void tar_remove_unpacked(const struct path *folder);
