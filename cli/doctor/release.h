/* Slurm's releases, such as 22.05, as numbers. A plugin loads only in the release that it was built for. */
#pragma once

#include "util/error.h"
#include "util/text.h"

/* Reads "22.05.8", or that after a program's name. Returns 0 for NULL and for any other text. */
unsigned release_parse(const char *text);

struct phrase release_text(unsigned release);

/* The release of this host's Slurm programs, which need not be that of the libslurm that we link; 0 if unknown. */
unsigned release_installed(void);

/* The release that a plugin was built for, or 0 with an error. */
unsigned release_of_plugin(const char *path, struct error *error);
