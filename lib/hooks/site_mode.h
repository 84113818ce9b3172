/*
 * The mode that plugstack.conf gives a job that brings none, as one from slurmrestd, which runs no SPANK plugin.
 * The plugin applies it to the job's steps, so the prolog has to apply it too.
 */
#pragma once

#include "model/mode.h"

/* `slurm_conf` is slurmd's, or NULL. What cannot be read counts as `auto`. */
struct mode site_mode_read(const char *slurm_conf);
