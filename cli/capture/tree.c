#include "cli/capture/capture.h"

#include "cli/common/allocated.h"

static void free_entry(struct entry *entry)
{
	free(entry->path);
	free(entry->bytes);
}

void tree_add(struct tree *tree, enum entry_kind kind, const char *path, const char *bytes, size_t length)
{
	struct entry entry = { kind, allocated(strdup(path)), allocated(calloc(length + 1, 1)), length,
			       tree->count };

	memcpy(entry.bytes, bytes, length);
	*ARRAY_APPEND(tree->entries, tree->count) = entry;
}

static int compare_entries(const void *one, const void *other)
{
	const struct entry *a = one, *b = other;
	int order = strverscmp(a->path, b->path);

	return order ? order : COMPARE(a->order, b->order);
}

static bool has_mark(const struct entry *entry, const char *mark)
{
	return entry->kind == ENTRY_MARK && text_after(entry->bytes, mark);
}

/* One read may have asked for less of a file than another. */
static bool agree(const struct entry *a, const struct entry *b)
{
	return a->kind == b->kind && memcmp(a->bytes, b->bytes, MIN(a->length, b->length)) == 0;
}

/* Of the entries for one path. A read is entered as unanswered before it starts, and again when it ends. */
static const struct entry *choose(const struct entry *first, const struct entry *end, bool *steady)
{
	const struct entry *answer = NULL, *last = first;

	for (const struct entry *each = first; each < end; each++) {
		if (has_mark(each, MARK_NOT_READ))
			continue;
		last = each;
		if (has_mark(each, MARK_NO_ANSWER))
			continue;
		*steady &= !answer || agree(answer, each);
		if (!answer || each->length > answer->length)
			answer = each;
	}
	return !answer || has_mark(last, MARK_NO_ANSWER) ? last : answer;
}

bool tree_settle(struct tree *tree)
{
	struct entry *entries = tree->entries;
	bool steady = true;
	size_t kept = 0;

	ARRAY_SORT(entries, tree->count, compare_entries);
	for (size_t first = 0, end = 0; first < tree->count; first = end) {
		while (end < tree->count && strcmp(entries[first].path, entries[end].path) == 0)
			end++;
		const struct entry *chosen = choose(entries + first, entries + end, &steady);

		for (size_t i = first; i < end; i++)
			if (&entries[i] != chosen)
				free_entry(&entries[i]);
		entries[kept++] = *chosen;
	}
	tree->count = kept;
	return steady;
}

void tree_free(struct tree *tree)
{
	for (size_t i = 0; i < tree->count; i++)
		free_entry(&tree->entries[i]);
	free(tree->entries);
	*tree = (struct tree){ 0 };
}

/* Counts a path's names. Returns -1 if ".." follows one, as the name might be a link. */
static int count_names(const char *path, int *ups)
{
	int names = 0;

	for (size_t length; *(path += strspn(path, "/")); path += length) {
		length = strcspn(path, "/");
		bool is_dots = length <= 2 && strspn(path, ".") == length;

		if (is_dots && length == 2 && names > 0)
			return -1;
		*ups += is_dots && length == 2;
		names += !is_dots;
	}
	return names;
}

bool tree_link_stays_inside(const char *path, const char *target)
{
	int ups = 0, depth = count_names(path, &ups);

	return target[0] != '/' && count_names(target, &ups) >= 0 && ups < depth;
}
