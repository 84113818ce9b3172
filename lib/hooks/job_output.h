/* The output file of a batch job whose script never starts, which Slurm would not even make. */
#pragma once

#include "slurm/jobs.h"

/* Appends a line, with the user's own rights. A file that cannot be written in two seconds goes without. */
void job_output_append(const struct job_output *output, const char *line);
