/*
 * What plugstack.conf gives the plugin. The prolog must know whether the plugin will hold a script, and the mode of
 * a job that brings none, as one from slurmrestd, which runs no SPANK plugin.
 */
#pragma once

#include "model/mode.h"

/* `slurm_conf` is slurmd's, or NULL. Without the plugin the mode is `auto`, and there is no hold. */
struct plugin_arguments site_plugin_read(const char *slurm_conf);
