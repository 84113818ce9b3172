#include "store/format.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "util/text.h"

#define MAGIC "ib-check "
#define LAST_LINE "end"

static int64_t version_of(const struct format *format, const char *header)
{
	const char *name = text_after(header, MAGIC);
	const char *rest = name ? text_after(name, format->name) : NULL;

	return rest && *rest == ' ' ? text_number(rest + 1, 10) : -1;
}

enum load format_parse(const struct format *format, char *text, size_t length, void *object, struct error *error)
{
	bool has_nul = strlen(text) != length;
	int64_t version = version_of(format, strsep(&text, "\n"));
	unsigned number = 1;

	if (version > format->version) {
		error_set(error, "has format %" PRId64 ", from a later release", version);
		return LOAD_NEWER;
	}
	for (struct fields fields = { .bad = version != format->version || has_nul }; text && !fields.bad;
	     number++) {
		fields.rest = strsep(&text, "\n");
		if (strcmp(fields.rest, LAST_LINE) == 0 && text && !*text)
			return LOAD_OK;
		format->read(object, format_field(&fields), &fields);
		fields.bad |= fields.rest != NULL;
	}
	error_set(error, "is damaged at line %u", number);
	return LOAD_DAMAGED;
}

enum load format_load(const struct format *format, const char *path, void *object, struct error *error)
{
	struct error cause;
	size_t length;
	char *text = file_read(path, format->limit, &length, error);

	if (!text)
		return errno == ENOENT ? LOAD_MISSING : errno == EFBIG ? LOAD_DAMAGED : LOAD_UNREADABLE;
	enum load load = format_parse(format, text, length, object, &cause);
	if (load != LOAD_OK)
		error_set(error, "the %s \"%s\" %s", format->name, path, cause.text);
	free(text);
	return load;
}

char *format_render(const struct format *format, const void *object, size_t *length)
{
	char *text = NULL;
	FILE *out = open_memstream(&text, length);

	if (!out)
		return NULL;
	fprintf(out, MAGIC "%s %u\n", format->name, format->version);
	format->write(object, out);
	fputs(LAST_LINE "\n", out);
	if (fclose(out) == 0)
		return text;
	free(text);
	return NULL;
}

int format_save(const struct format *format, const char *path, const void *object, struct error *error)
{
	size_t length;
	char *text = format_render(format, object, &length);
	int result = text ? file_update(path, text, length, error) : error_system(error, "write", path);

	free(text);
	return result;
}

const char *format_field(struct fields *fields)
{
	const char *field = strsep(&fields->rest, "\t");

	for (const char *letter = field; letter && *letter; letter++)
		if (*letter < ' ' || *letter > '~')
			field = NULL;
	fields->bad |= !field;
	return field ? field : "";
}

void format_text(struct fields *fields, char *buffer, size_t size)
{
	if (!text_copy(buffer, size, format_field(fields)))
		fields->bad = true;
}

int64_t format_number(struct fields *fields, int64_t least, int64_t most)
{
	const char *field = format_field(fields);
	int64_t number = text_number(field, 10);

	if ((number >= 0 || strcmp(field, "-1") == 0) && number >= least && number <= most)
		return number;
	fields->bad = true;
	return least;
}

bool format_flag(struct fields *fields)
{
	return format_number(fields, 0, 1) == 1;
}

int64_t format_amount(struct fields *fields)
{
	return format_number(fields, 0, INT64_C(1) << 50);
}

void format_read_lifetime(struct fields *fields, struct lifetime *lifetime)
{
	format_text(fields, lifetime->read_at.boot, sizeof(lifetime->read_at.boot));
	lifetime->read_at.uptime = format_amount(fields);
	lifetime->now = format_amount(fields);
}

void format_write_lifetime(FILE *out, const struct lifetime *lifetime)
{
	fprintf(out, "clock\t%s\t%" PRId64 "\t%" PRId64 "\n", lifetime->read_at.boot, lifetime->read_at.uptime,
		lifetime->now);
}
