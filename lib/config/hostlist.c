#include "config/hostlist.h"

#include <ctype.h>
#include <slurm/slurm.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

#define DIGITS "0123456789"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz" DIGITS "._-"
#define MAX_DIGITS 9
#define MAX_RANGE 65536 /* libslurm's own limit */
#define MAX_NAME 255

/* Lowers the case, and drops blanks. Between two names a blank stands for a comma, as it does for Slurm. */
static void fold(char *text)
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

/* Reads "[1-4,7]", and returns how many numbers it holds. */
static int64_t read_ranges(const char **at, struct error *error)
{
	int64_t count = 0;

	if ((*at)[1 + strcspn(*at + 1, "[]")] != ']')
		return error_set(error, "its \"[\" is not closed");
	while (*(*at)++ != ']') {
		int64_t low = read_number(at), high = low;

		if (**at == '-') {
			++*at;
			high = read_number(at);
		}
		if (low < 0 || high < low || (**at != ',' && **at != ']'))
			return error_set(error, "expected rising ranges in the brackets, such as [1-4,7]");
		if (high - low >= MAX_RANGE)
			return error_set(error, "a range has more than %d hosts", MAX_RANGE);
		count += high - low + 1;
	}
	return count;
}

/* libslurm cannot be left to do this: 22.05 takes "gpu[01-" silently, and all expand "a[1-9999]b[1-9999]". */
static int validate(const char *at, struct error *error)
{
	int64_t total = 0;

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

/* hostlist_t is a pointer in some of Slurm's releases and a struct in others; void * suits both. */
struct hostlist *hostlist_parse(char *text, struct error *error)
{
	fold(text);
	if (validate(text, error) < 0)
		return NULL;
	void *list = slurm_hostlist_create(text);
	if (!list)
		error_set(error, "this release of Slurm does not take it as a hostlist");
	return list;
}

void hostlist_free(struct hostlist *list)
{
	if (list)
		slurm_hostlist_destroy((void *)list);
}

bool hostlist_has(struct hostlist *list, const char *node)
{
	char name[MAX_NAME + 1];

	text_copy(name, sizeof(name), node);
	fold(name);
	return name[0] && slurm_hostlist_find((void *)list, name) >= 0;
}
