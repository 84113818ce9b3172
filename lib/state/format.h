/*
 * The form of our stored text: a line "ib-check NAME VERSION", lines "TAG name=value ..." with tabs between the
 * fields, and a line "end", without which the file was cut short. Values are clean text, so they need no quoting.
 *
 * A tag or a field that is not known is ignored, so a release may add either without a new version. Version 1 had
 * values without names, in the order of the tables; so a new field goes at the end of its table.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "util/clock.h"
#include "util/error.h"

#define FORMAT_VERSION 2

enum load {
	LOAD_OK,
	LOAD_MISSING,
	LOAD_DAMAGED,
	LOAD_NEWER,	 /* a later release wrote it */
	LOAD_UNREADABLE, /* it could not be read, and may be sound */
};

/* A member of a struct. An empty text, or a number equal to `least`, is not written. A NULL name ends a table. */
struct field {
	const char *name;
	size_t offset, size;
	int64_t least, most; /* both 0 for text */
};

#define NUMBER_FIELD(type, member, name, least, most)                                                              \
	{                                                                                                          \
		name, offsetof(type, member), sizeof(((type *)0)->member), least, most                             \
	}
#define TEXT_FIELD(type, member, name) NUMBER_FIELD(type, member, name, 0, 0)
#define FLAG_FIELD(type, member, name) NUMBER_FIELD(type, member, name, 0, 1)

/* A time or a count: so far below the type's limit that sums of them cannot overflow. */
#define AMOUNT_FIELD(type, member, name) NUMBER_FIELD(type, member, name, 0, INT64_C(1) << 50)

extern const struct field format_lifetime_fields[];

/* One line while it is read. Whatever is wrong with it sets `bad`. */
struct line {
	const char *tag;
	char *rest;
	bool has_names;
	bool bad;
};

struct format {
	const char *name;
	size_t limit; /* bytes */
	bool flush;   /* it must outlast a power cut */
	void (*write)(const void *object, FILE *out);
	void (*read)(void *object, struct line *line);
};

/* Unless these two return LOAD_OK, the error is set and the object may be partly filled. */
enum load format_load(const struct format *format, const char *path, void *object, struct error *error);

/* The text must be terminated, and is overwritten. */
enum load format_parse(const struct format *format, char *text, size_t length, void *object, struct error *error);

/* Returns the text for the caller to free, or NULL. */
char *format_render(const struct format *format, const void *object, size_t *length);

int format_save(const struct format *format, const char *path, const void *object, struct error *error);

void format_write(FILE *out, const char *tag, const struct field *fields, const void *object);

/* If the line has this tag, sets each of the object's fields from it. Returns whether it has. */
bool format_read(struct line *line, const char *tag, const struct field *fields, void *object);
