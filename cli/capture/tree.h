/* The files of a capture, in memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define CAPTURE_MAX_ENTRIES 500000
#define CAPTURE_MAX_MIB 128
#define CAPTURE_MAX_DEPTH 48 /* a file of a port behind two PCIe switches lies 16 deep */

/* What a capture holds beside sys and dev. */
#define CAPTURE_MANIFEST "ib-check.capture"
#define CAPTURE_CONFIG "ib-check.conf"
#define CAPTURE_STATE "state"

/* A file that gave no bytes holds one of these lines. */
#define MARK_ERROR "ib-check: error " /* followed by the errno and its message */
#define MARK_NO_ANSWER "ib-check: no answer\n"
#define MARK_NOT_READ "ib-check: not read\n"

/* A folder that could not be opened or listed holds its error in a file of this name, which no listing shows. */
#define FILE_NOT_OPENED ".not-opened"
#define FILE_NOT_LISTED ".not-listed"

enum entry_kind {
	ENTRY_FOLDER,
	ENTRY_LINK,
	ENTRY_FILE,
	ENTRY_MARK, /* a file that holds a mark */
};

struct entry {
	enum entry_kind kind;
	char *path;
	char *bytes; /* a file's, or a link's target; terminated */
	size_t length;
	size_t order; /* in which it was added */
};

struct tree {
	struct entry *entries;
	size_t count;
	bool lacks_memory; /* an entry was lost */
};

/* Copies the path and the bytes. The folders above it need not be added. */
void tree_add(struct tree *tree, enum entry_kind kind, const char *path, const char *bytes, size_t length);

/*
 * Sorts the entries in natural order, and keeps the last of each path that tells something. Returns false if two
 * reads of one file gave different answers.
 */
bool tree_settle(struct tree *tree);

void tree_free(struct tree *tree);

/* Whether a link at this path stays in the tree wherever that is unpacked, whatever other links there are. */
bool tree_link_stays_inside(const char *path, const char *target);
