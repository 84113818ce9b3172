#include "config/hostlist.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

#define DIGITS "0123456789"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz" DIGITS "._-"
#define MAX_DIGITS 9
#define MAX_RANGE 65536 /* libslurm's own limit */
#define MAX_NAME 255

/* Lowers the case, and drops blanks. Between two names a blank stands for a comma, as it does for Slurm. */
static void normalize(char *text)
{
	char *start = text, *to = text;

	for (; *text; text++) {
		if (!isspace((unsigned char)*text))
			*to++ = (char)tolower((unsigned char)*text);
		else if (to > start && !strchr(",[-", to[-1]) && isalnum((unsigned char)text[1]))
			*to++ = ',';
	}
	*to = '\0';
}

static int64_t read_number(const char **at)
{
	size_t digits = strspn(*at, DIGITS);
	int64_t number = digits > 0 && digits <= MAX_DIGITS ? strtoll(*at, NULL, 10) : -1;

	*at += digits;
	return number;
}

struct range {
	int64_t low, high; /* -1 for one that is no number */
	size_t width;	   /* to which its numbers are padded with zeros */
};

/* Reads "01-16" or "7". */
static struct range read_range(const char **at)
{
	struct range range = { .width = strspn(*at, DIGITS) };

	range.low = range.high = read_number(at);
	if (**at == '-') {
		++*at;
		range.high = read_number(at);
	}
	return range;
}

/* Reads "[1-4,7]", and returns how many numbers it holds. */
static int64_t read_ranges(const char **at, struct error *error)
{
	int64_t count = 0;

	if ((*at)[1 + strcspn(*at + 1, "[]")] != ']')
		return error_set(error, "its \"[\" is not closed");
	while (*(*at)++ != ']') {
		struct range range = read_range(at);

		if (range.low < 0 || range.high < range.low || (**at != ',' && **at != ']'))
			return error_set(error, "expected rising ranges in the brackets, such as [1-4,7]");
		if (range.high - range.low >= MAX_RANGE)
			return error_set(error, "a range has more than %d hosts", MAX_RANGE);
		count += range.high - range.low + 1;
	}
	return count;
}

int hostlist_parse(char *list, struct error *error)
{
	const char *at = list;
	int64_t total = 0;

	normalize(list);
	do {
		const char *start = at;
		int64_t hosts = 1;
		size_t letters = 0;

		while (*at && *at != ',') {
			size_t plain = strspn(at, NAME_LETTERS);

			at += plain;
			letters += plain + (*at == '[' ? MAX_DIGITS : 0);
			if (letters > MAX_NAME)
				return error_set(error, "a name is longer than %d letters", MAX_NAME);
			if (*at != '[' && plain == 0)
				return error_set(error, "\"%c\" cannot be part of a node's name", *at);
			hosts *= *at == '[' ? read_ranges(&at, error) : 1;
			if (hosts < 0)
				return -1;
			if (total + hosts > HOSTLIST_MAX_HOSTS)
				return error_set(error, "it has more than %d hosts", HOSTLIST_MAX_HOSTS);
		}
		if (at == start)
			return error_set(error, "a name is missing");
		total += hosts;
	} while (*at++);
	return 0;
}

/* Whether the brackets that start here have the number that these digits spell, padded as they are. */
static bool ranges_have(const char *at, const char *digits, size_t count, int64_t number)
{
	while (*at++ != ']') {
		struct range range = read_range(&at);

		if (number >= range.low && number <= range.high &&
		    (count == range.width || (count > range.width && digits[0] != '0')))
			return true;
	}
	return false;
}

/* Digits may follow the brackets, so each way to share out the name's digits is tried. */
// NOLINTNEXTLINE(misc-no-recursion): once for each pair of brackets
static bool item_has(const char *item, const char *name)
{
	int64_t number = 0;

	for (; *item && *item != ',' && *item != '['; item++, name++)
		if (*item != *name)
			return false;
	if (*item != '[')
		return !*name;
	for (size_t count = 1; count <= MAX_DIGITS && isdigit((unsigned char)name[count - 1]); count++) {
		number = 10 * number + (name[count - 1] - '0');
		if (ranges_have(item, name, count, number) && item_has(strchr(item, ']') + 1, name + count))
			return true;
	}
	return false;
}

static const char *next_item(const char *item)
{
	while (*(item += strcspn(item, ",[")) == '[')
		item = strchr(item, ']');
	return *item ? item + 1 : NULL;
}

bool hostlist_has(const char *list, const char *node)
{
	char name[MAX_NAME + 1];

	text_copy(name, sizeof(name), node);
	normalize(name);
	for (const char *item = list; item; item = next_item(item))
		if (item_has(item, name))
			return true;
	return false;
}
