#include "config/hostlist.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/array.h"
#include "util/text.h"

#define DIGITS "0123456789"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz" DIGITS "._-"
#define MAX_DIGITS 9
#define MAX_RANGE 65536 /* libslurm's own limit */
#define MAX_NAME 255
#define BUCKETS 4093 /* of an index; a config with a line for each of 20,000 nodes puts five in each */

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

/* Reads "[1-4,7]", and returns how many numbers it has. */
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

/* One item of a list, narrowed to one range of its first brackets: "r[3-4]n[1-9]" of "r[1,3-4]n[1-9]". */
struct hostlist_part {
	const char *item;
	const char *range, *rest; /* the range, and what follows its brackets; NULL if there are none */
	uint32_t hash;		  /* in an index: of the prefix that all its names share */
	unsigned id, next; /* in an index: the id of its list, and the next part in its bucket, counted from 1 */
};

static struct hostlist_part first_part(const char *item)
{
	const char *end = item + strcspn(item, ",[");

	return (struct hostlist_part){ .item = item,
				       .range = *end == '[' ? end + 1 : NULL,
				       .rest = *end == '[' ? strchr(end, ']') + 1 : NULL };
}

static bool next_range(struct hostlist_part *part)
{
	if (!part->range)
		return false;
	part->range += strcspn(part->range, ",]") + 1;
	return part->range < part->rest;
}

/* Returns false at the list's end. */
static bool next_part(struct hostlist_part *part)
{
	const char *at = part->rest ? part->rest : part->item;

	if (next_range(part))
		return true;
	while (*(at += strcspn(at, ",[")) == '[')
		at = strchr(at, ']');
	if (*at)
		*part = first_part(at + 1);
	return *at;
}

/* In "n[1-20]5", the brackets may stand for any number of a name's digits, so each number is tried. */
// NOLINTNEXTLINE(misc-no-recursion): once for each pair of brackets
static bool part_has(const struct hostlist_part *part, const char *name)
{
	size_t letters = strcspn(part->item, ",[");
	const char *at = part->range;
	int64_t number = 0;

	if (strncmp(part->item, name, letters) != 0)
		return false;
	name += letters;
	if (!at)
		return !*name;
	struct range range = read_range(&at);

	for (size_t count = 1; count <= MAX_DIGITS && isdigit((unsigned char)name[count - 1]); count++) {
		bool is_padded_alike = count == range.width || (count > range.width && name[0] != '0');

		number = 10 * number + (name[count - 1] - '0');
		if (!is_padded_alike || number < range.low || number > range.high)
			continue;
		struct hostlist_part rest = first_part(part->rest);

		do
			if (part_has(&rest, name + count))
				return true;
		while (next_range(&rest));
	}
	return false;
}

static void take_name(char name[MAX_NAME + 1], const char *node)
{
	text_copy(name, MAX_NAME + 1, node);
	normalize(name);
}

bool hostlist_has(const char *list, const char *node)
{
	struct hostlist_part part = first_part(list);
	char name[MAX_NAME + 1];

	take_name(name, node);
	do
		if (part_has(&part, name))
			return true;
	while (next_part(&part));
	return false;
}

/* The index goes by the prefix that all of a part's names share: "n12" for "n[1230-1259]". */
static uint32_t hash_of_start(const struct hostlist_part *part)
{
	uint32_t hash = text_hash(HASH_START, part->item, strcspn(part->item, ",["));
	const char *low = part->range ? part->range : "";
	size_t width = strspn(low, DIGITS), shared = 0;
	const char *high = low[width] == '-' ? low + width + 1 : low;

	if (strspn(high, DIGITS) == width)
		while (shared < width && low[shared] == high[shared])
			shared++;
	return text_hash(hash, low, shared);
}

bool hostlist_index_add(struct hostlist_index *index, const char *list, unsigned id)
{
	struct hostlist_part part = list ? first_part(list) : (struct hostlist_part){ 0 };

	if (!index->buckets && !(index->buckets = calloc(BUCKETS, sizeof(*index->buckets))))
		return false;
	do {
		if (!ARRAY_ADD(index->parts, index->count))
			return false;
		part.id = id;
		part.hash = list ? hash_of_start(&part) : HASH_START;
		part.next = index->buckets[part.hash % BUCKETS];
		index->parts[index->count - 1] = part;
		index->buckets[part.hash % BUCKETS] = index->count;
	} while (list && next_part(&part));
	return true;
}

static int compare_ids(const void *one, const void *other)
{
	return COMPARE(*(const unsigned *)one, *(const unsigned *)other);
}

/* Looks up each prefix of the name. */
unsigned *hostlist_index_find(const struct hostlist_index *index, const char *node, size_t *count)
{
	char name[MAX_NAME + 1];
	unsigned *ids = malloc(sizeof(*ids)); /* an empty answer must not be NULL */
	size_t found = 0;

	take_name(name, node);
	*count = 0;
	for (size_t length = 0; index->count > 0 && length <= strlen(name); length++) {
		uint32_t hash = text_hash(HASH_START, name, length);

		for (unsigned at = index->buckets[hash % BUCKETS]; at; at = index->parts[at - 1].next) {
			const struct hostlist_part *part = &index->parts[at - 1];

			if (part->hash != hash || (part->item && !part_has(part, name)))
				continue;
			if (!ARRAY_PUSH(ids, found, part->id)) {
				free(ids);
				return NULL;
			}
		}
	}
	ARRAY_SORT(ids, found, compare_ids);
	for (size_t i = 0; i < found; i++)
		if (*count == 0 || ids[i] != ids[*count - 1])
			ids[(*count)++] = ids[i];
	return ids;
}

void hostlist_index_free(struct hostlist_index *index)
{
	free(index->parts);
	free(index->buckets);
}
