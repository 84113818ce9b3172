/*
 * srun passes a task's output on in pieces of 1,024 bytes, so the long lines of several nodes arrive cut up and
 * shuffled. One node's head and another's tail can even be good JSON.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* How each line of `check --json` starts. */
#define RECORD_START "{\"schema\""

struct joined {
	char *text; /* a line for each source; the caller frees it */
	size_t length;
	bool shuffled; /* pieces of several nodes came mixed, and without labels */
};

/*
 * Puts each node's pieces together again, by the labels of `srun -l` or pdsh, or else by the "node" members in
 * them. A piece that cannot be placed is dropped, never guessed at. The input must be terminated. Fails for lack of
 * memory.
 */
int srun_output_join(const char *input, size_t length, struct joined *joined);
