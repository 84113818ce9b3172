#pragma once

#include <stdint.h>

/* Logs a refused step, and ends it on its other nodes. Returns the worker's exit status. */
int end_step(uint32_t job, const char *step, const char *why);
