/*
 * The form that all our stored text shares: a line "ib-check NAME VERSION", lines of fields with tabs between them,
 * and a line "end", without which the file was cut short. Fields are clean text, so they need no quoting.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "model/lifetime.h"
#include "util/error.h"

enum load {
	LOAD_OK,
	LOAD_MISSING,
	LOAD_DAMAGED,
	LOAD_NEWER,	 /* a later release wrote it */
	LOAD_UNREADABLE, /* it may be whole, but cannot be had */
};

/* The rest of one line. A field that is missing or out of range sets `bad`, which is checked once, at the end. */
struct fields {
	char *rest;
	bool bad;
};

struct format {
	const char *name;
	unsigned version;
	size_t limit; /* bytes */
	void (*write)(const void *object, FILE *out);

	/* Takes one line, whose first field is `tag`, into the object. */
	void (*read)(void *object, const char *tag, struct fields *fields);
};

/* Unless these two return LOAD_OK, the error is set and the object may be partly filled. */
enum load format_load(const struct format *format, const char *path, void *object, struct error *error);

/* The text must be terminated, and is overwritten. */
enum load format_parse(const struct format *format, char *text, size_t length, void *object, struct error *error);

/* Returns the text for the caller to free, or NULL. */
char *format_render(const struct format *format, const void *object, size_t *length);

int format_save(const struct format *format, const char *path, const void *object, struct error *error);

const char *format_field(struct fields *fields);
void format_text(struct fields *fields, char *buffer, size_t size);
int64_t format_number(struct fields *fields, int64_t least, int64_t most);
bool format_flag(struct fields *fields);

/* A time or a count: so far below the type's limit that sums of them cannot overflow. */
int64_t format_amount(struct fields *fields);

void format_read_lifetime(struct fields *fields, struct lifetime *lifetime);
void format_write_lifetime(FILE *out, const struct lifetime *lifetime);
