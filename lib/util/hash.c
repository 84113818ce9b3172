#include "util/hash.h"

#define PRIME UINT32_C(16777619)

uint32_t hash_add(uint32_t hash, const void *bytes, size_t size)
{
	for (const unsigned char *byte = bytes; size > 0; size--)
		hash = (hash ^ *byte++) * PRIME;
	return hash;
}
