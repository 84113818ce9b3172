#include "util/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/array.h"
#include "util/clock.h"

static const struct {
	const char *name;
	int64_t ms;
} units[] = { { "d", DAY }, { "h", HOUR }, { "m", MINUTE }, { "s", SECOND }, { "ms", 1 } };

bool text_copy(char *buffer, size_t size, const char *text)
{
	return text_format(buffer, size, "%s", text);
}

bool text_format(char *buffer, size_t size, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	bool whole = (size_t)vsnprintf(buffer, size, format, args) < size;
	va_end(args);
	return whole;
}

bool text_append(char *buffer, size_t size, const char *format, ...)
{
	size_t used = strlen(buffer);
	va_list args;

	va_start(args, format);
	bool whole = (size_t)vsnprintf(buffer + used, size - used, format, args) < size - used;
	va_end(args);
	return whole;
}

void text_clean(char *buffer, size_t size, const char *bytes)
{
	size_t used = 0;

	for (const unsigned char *byte = (const unsigned char *)bytes; *byte; byte++) {
		bool printable = *byte >= ' ' && *byte <= '~';
		size_t width = printable ? 1 : strlen("\\x00");

		if (used + width >= size)
			break;
		if (printable)
			buffer[used] = (char)*byte;
		else
			text_format(buffer + used, size - used, "\\x%02x", *byte);
		used += width;
	}
	buffer[used] = '\0';
}

void text_format_clean(char *buffer, size_t size, const char *format, va_list args)
{
	char raw[1024];

	vsnprintf(raw, sizeof(raw), format, args);
	text_clean(buffer, size, raw);
}

const char *text_after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

const char *text_variable(char *const environment[], const char *name)
{
	for (; *environment; environment++) {
		const char *rest = text_after(*environment, name);

		if (rest && *rest == '=')
			return rest + 1;
	}
	return NULL;
}

bool text_list_has(const char *list, const char *item, size_t length)
{
	for (size_t span; *(list += strspn(list, ",")); list += span) {
		span = strcspn(list, ",");
		if (span == length && memcmp(list, item, length) == 0)
			return true;
	}
	return false;
}

int64_t text_number(const char *text, int base)
{
	char *end;

	if (!isxdigit((unsigned char)*text))
		return -1;
	errno = 0;
	int64_t number = strtoll(text, &end, base);
	return errno || *end ? -1 : number;
}

uint32_t text_id(const char *text)
{
	int64_t id = text ? text_number(text, 10) : 0;

	return id > 0 && id <= UINT32_MAX ? (uint32_t)id : 0;
}

/* Not strtod(), which also takes signs, exponents, hexadecimal, "inf" and "nan". */
int64_t text_thousandths(const char *text, const char **rest)
{
	size_t digits = strspn(text, "0123456789");

	if (digits == 0 || digits > 7)
		return -1;
	int64_t value = strtoll(text, NULL, 10) * 1000;
	text += digits;
	if (text[0] == '.' && isdigit((unsigned char)text[1]))
		for (int64_t place = 100; isdigit((unsigned char)*++text); place /= 10)
			value += (*text - '0') * place;
	*rest = text;
	return value;
}

int64_t text_duration(const char *text)
{
	const char *unit;
	int64_t thousandths = text_thousandths(text, &unit);

	if (thousandths < 0)
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (strcasecmp(*unit ? unit : "s", units[i].name) == 0)
			return thousandths * units[i].ms / 1000;
	return -1;
}

struct phrase text_phrase(const char *format, ...)
{
	struct phrase phrase;
	va_list args;

	va_start(args, format);
	vsnprintf(phrase.text, sizeof(phrase.text), format, args);
	va_end(args);
	return phrase;
}

struct phrase text_span(int64_t ms)
{
	size_t i = 0;

	/* A unit serves from two of it upwards, or for exactly one: 90 minutes are not "1h". */
	while (i + 1 < ARRAY_SIZE(units) && ms < 2 * units[i].ms && ms != units[i].ms)
		i++;
	return text_phrase("%" PRId64 "%s", ms / units[i].ms, units[i].name);
}

uint32_t text_hash(uint32_t hash, const void *bytes, size_t size)
{
	for (const unsigned char *byte = bytes; size > 0; size--)
		hash = (hash ^ *byte++) * UINT32_C(16777619);
	return hash;
}
