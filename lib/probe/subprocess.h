/* Work that calls a library which can hang, print or exit, as rdma-core's and Slurm's do. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/*
 * Runs work(context) in a silent child that holds no lock, and abandons it at the deadline. Results go to memory
 * from child_share(). Returns whether the work came to its end.
 */
bool subprocess_run(void (*work)(void *context), void *context, int64_t deadline);
