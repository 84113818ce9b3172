#include "state/format.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "util/text.h"

#define MAGIC "ib-check "
#define LAST_LINE "end"

const struct field format_lifetime_fields[] = {
	TEXT_FIELD(struct lifetime, read_at.boot, "boot"),
	AMOUNT_FIELD(struct lifetime, read_at.uptime, "uptime"),
	AMOUNT_FIELD(struct lifetime, now, "lifetime"),
	{ 0 },
};

static int64_t version_of(const struct format *format, const char *header)
{
	const char *name = text_after(header, MAGIC);
	const char *rest = name ? text_after(name, format->name) : NULL;

	return rest && *rest == ' ' ? text_number(rest + 1, 10) : -1;
}

static bool is_clean(const char *text, size_t length)
{
	for (; length > 0; text++, length--)
		if ((*text < ' ' || *text > '~') && *text != '\t' && *text != '\n')
			return false;
	return true;
}

enum load format_parse(const struct format *format, char *text, size_t length, void *object, struct error *error)
{
	bool clean = is_clean(text, length);
	int64_t version = version_of(format, strsep(&text, "\n"));
	struct line line = { .has_names = version > 1, .bad = version < 1 || !clean };
	unsigned number = 1;

	if (version > FORMAT_VERSION) {
		error_set(error, "has format %" PRId64 ", from a later release", version);
		return LOAD_NEWER;
	}
	for (; text && !line.bad; number++) {
		line.rest = strsep(&text, "\n");
		if (strcmp(line.rest, LAST_LINE) == 0 && text && !*text)
			return LOAD_OK;
		line.tag = strsep(&line.rest, "\t");
		format->read(object, &line);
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
	fprintf(out, MAGIC "%s %d\n", format->name, FORMAT_VERSION);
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
	int result =
		text ? file_update(path, text, length, format->flush, error) : error_system(error, "write", path);

	free(text);
	return result;
}

/* A number is a bool, an int64_t, or else 32 bits that are not negative. */
static int64_t get_number(const struct field *field, const void *member)
{
	if (field->size == sizeof(bool))
		return *(const bool *)member;
	return field->size == sizeof(int64_t) ? *(const int64_t *)member : *(const uint32_t *)member;
}

static void set_number(const struct field *field, void *member, int64_t number)
{
	if (field->size == sizeof(bool))
		*(bool *)member = number;
	else if (field->size == sizeof(int64_t))
		*(int64_t *)member = number;
	else
		*(uint32_t *)member = (uint32_t)number;
}

void format_write(FILE *out, const char *tag, const struct field *fields, const void *object)
{
	fputs(tag, out);
	for (const struct field *field = fields; field->name; field++) {
		const char *member = (const char *)object + field->offset;

		if (!field->most && *member)
			fprintf(out, "\t%s=%s", field->name, member);
		else if (field->most && get_number(field, member) > field->least)
			fprintf(out, "\t%s=%" PRId64, field->name, get_number(field, member));
	}
	fputc('\n', out);
}

/* `value` is NULL for a field that is left out. Returns whether it is good. */
static bool set_field(const struct field *field, void *object, const char *value)
{
	char *member = (char *)object + field->offset;

	if (!field->most)
		return text_copy(member, field->size, value ? value : "");
	int64_t number = value ? text_number(value, 10) : field->least;

	if (number < field->least || number > field->most || (value && number < 0 && strcmp(value, "-1") != 0))
		return false;
	set_number(field, member, number);
	return true;
}

bool format_read(struct line *line, const char *tag, const struct field *fields, void *object)
{
	const struct field *field;

	if (strcmp(line->tag, tag) != 0)
		return false;
	for (field = fields; field->name; field++)
		line->bad |= !set_field(field, object, line->has_names ? NULL : strsep(&line->rest, "\t"));
	for (char *value; (value = strsep(&line->rest, "\t"));) {
		const char *name = strsep(&value, "=");

		for (field = fields; field->name && strcmp(field->name, name) != 0;)
			field++;
		line->bad |= !value || (field->name && !set_field(field, object, value));
	}
	return true;
}
