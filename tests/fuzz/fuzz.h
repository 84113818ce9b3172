/* What the fuzz targets share. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A terminated copy of the input, in memory of just that size so that ASan sees any overrun. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
	char *text = malloc(size + 1);

	if (!text)
		abort();
	memcpy(text, data, size);
	text[size] = '\0';
	return text;
}

static inline void fuzz_require(int holds)
{
	if (!holds)
		abort();
}

static inline void fuzz_require_clean(const char *text)
{
	for (; *text; text++)
		fuzz_require(*text >= ' ' && *text <= '~');
}
