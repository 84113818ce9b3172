/* The command ends when memory runs out, as Slurm's own do. Code that Slurm runs as root must not use this. */
#pragma once

#include <stdio.h>

#include "util/array.h"

/* Returns the pointer. Given NULL, it says "out of memory" and exits with EXIT_MISUSE. */
void *allocated(void *pointer) __attribute__((returns_nonnull));

/* ARRAY_ADD() that never gives NULL. */
#define ARRAY_APPEND(items, count) ((__typeof__((items)[0]) *)allocated(ARRAY_ADD(items, count)))

/* Closes a stream from open_memstream(), which allocates the text once more. */
static inline void allocated_close(FILE *stream, char **text)
{
	allocated(fclose(stream) == 0 ? *text : NULL);
}
