/* FNV-1a. It tells whether something has changed, and is no defence against forgery. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define HASH_START UINT32_C(2166136261)

/* Returns the hash with these bytes taken in. */
uint32_t hash_add(uint32_t hash, const void *bytes, size_t size);
