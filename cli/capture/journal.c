#include "cli/capture/journal.h"

#include <stdatomic.h>
#include <string.h>

#include "util/child.h"

#define TEXT_SIZE ((size_t)CAPTURE_MAX_MIB << 20)

struct note {
	atomic_bool is_whole;
	enum entry_kind kind;
	size_t start, length; /* in the text: the terminated path, and then that many bytes */
};

/* Only the pages that are filled cost memory. */
struct journal {
	atomic_size_t count, used;
	struct note notes[CAPTURE_MAX_ENTRIES];
	char text[TEXT_SIZE];
};

struct journal *journal_open(void)
{
	return child_share(sizeof(struct journal));
}

void journal_close(struct journal *journal)
{
	child_unshare(journal, sizeof(*journal));
}

void journal_add(struct journal *journal, enum entry_kind kind, const char *path, const void *bytes, size_t length)
{
	size_t size = strlen(path) + 1 + length;
	size_t index = atomic_fetch_add(&journal->count, 1), start = atomic_fetch_add(&journal->used, size);

	if (index >= CAPTURE_MAX_ENTRIES || start + size > TEXT_SIZE)
		return;
	struct note *note = &journal->notes[index];

	memcpy(stpcpy(journal->text + start, path) + 1, bytes, length);
	note->kind = kind;
	note->start = start;
	note->length = length;
	note->is_whole = true;
}

int journal_read(const struct journal *journal, struct tree *tree, struct error *error)
{
	size_t count = journal->count;

	if (count > CAPTURE_MAX_ENTRIES || journal->used > TEXT_SIZE)
		return error_set(error, "the check reads more than a capture's limit of %d files or %d MiB",
				 CAPTURE_MAX_ENTRIES, CAPTURE_MAX_MIB);
	for (const struct note *note = journal->notes; note < journal->notes + count; note++) {
		if (!note->is_whole)
			continue;
		const char *path = journal->text + note->start;

		tree_add(tree, note->kind, path, path + strlen(path) + 1, note->length);
	}
	return 0;
}
