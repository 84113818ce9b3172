/* Where slurmd's slurm.conf is. Slurm tells the prolog and the plugin, but not the health check. */
#pragma once

#include "util/file.h"

/* Saves a path that slurmd gave, unless it is NULL. A failure leaves the health check with libslurm's default. */
void conf_path_save(const char *path);

/* Returns the path that was last saved, or an empty one. */
struct path conf_path_load(void);
