/*
 * Slurm drains a node whose prolog ends in any way but with status 0. So the programs that it runs link libc alone,
 * leave all work to the worker, and have no other way to end.
 */
#pragma once

#include <stdint.h>

/* Runs one of util/worker.h's commands, logs any failure, and returns 0. */
int launcher_run(const char *const command[], int64_t limit);
